"""The page, in headless Chromium."""

import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path

import pytest

from amdgpu_isel.cli.main import main
from support.llvm import needs_llvm

EXAMPLES = Path(__file__).parents[2] / "examples"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")


def evaluate(script, source, cpu, folder):
    """What the body of a function gives on the page for `source`."""
    page = folder / "page.html"
    assert main(["explain", str(source), "--cpu", cpu, "--html", str(page)]) == 0
    probe = f"<script>document.title = JSON.stringify((() => {{ {script} }})());</script>"
    page.write_bytes(page.read_bytes() + probe.encode())
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"
    command = [CHROMIUM, *(f"--{flag}" for flag in flags.split())]
    command += [f"--user-data-dir={folder / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout.decode()
    return json.loads(unescape(re.search("<title>(.*?)</title>", dom)[1]))


HOVER = """
function hover(selector, text) {
  const cell = [...document.querySelectorAll(selector)].find((c) => c.textContent.includes(text));
  cell.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
  const isLit = (c) => getComputedStyle(c).backgroundColor != "rgba(0, 0, 0, 0)";
  return [...document.querySelectorAll(".listing td")].filter(isLit).map((c) => c.textContent);
}
return [hover("[data-from]", "%y = S_LOAD"), hover("[data-row]", "i64 16")];
"""


def test_hovering_links_generic_and_selected_code(tmp_path):
    from_code, from_source = evaluate(HOVER, EXAMPLES / "saxpy.mir", "gfx1200", tmp_path)

    def starts(cells):
        return [re.match(r"%\w+:?|folded", text)[0] for text in cells]

    assert starts(from_code) == ["%c8:", "%y_slot:", "%y:", "%y"]
    assert starts(from_source) == ["%c16:", "folded", "%a"]


CLICK = """
const rows = (pane, kind = "") =>
  [...document.querySelectorAll(`[data-pane=${pane}] [data-index]${kind}`)];
const texts = (...where) => rows(...where).map((row) => row.textContent);
const state = () => ({
  source: texts("source", ".lit"), steps: texts("steps", ".lit"), code: texts("code", ".lit"),
  picked: texts("code", ".picked"), history: document.querySelector(".history").textContent,
});
rows("source").find((row) => row.textContent.includes("rows + offsets")).click();
const line = state();
rows("code").find((row) => row.textContent.includes("global_load_ushort")).click();
const load = state();
document.querySelector("[data-instruction]").click();
const peak = state(), plot = document.querySelector(".plot"), box = plot.getBoundingClientRect();
plot.dispatchEvent(new MouseEvent("click", { bubbles: true, clientX: box.right - 1 }));
const title = document.querySelector(".profile summary").textContent;
return [line, load, peak, state(), title, rows("code").length, document.images.length];
"""


@needs_llvm
def test_clicking_links_source_generic_code_and_assembly(tmp_path):
    markup = "</script><img src=x onerror=alert(1)><!--"
    shutil.copy(EXAMPLES / "slow_kernel/slow.ll", tmp_path)
    source = (EXAMPLES / "slow_kernel/rows.py").read_text()
    (tmp_path / "rows.py").write_text(source.replace("tl.float32)", f"tl.float32) {markup}"))
    line, load, peak, end, title, drawn, images = evaluate(
        CLICK, tmp_path / "slow.ll", "gfx942", tmp_path
    )
    assert (line["source"][0].endswith(markup), images) == (True, 0)
    assert any("G_LOAD" in text for text in line["steps"])
    assert load["source"] == line["source"]
    assert [text for text in load["code"] if "global_load" in text] == load["picked"]
    assert re.search("(?s)legalizer.*regbankselect.*GLOBAL_LOAD.*work-item id", load["history"])
    assert title.split()[0] in peak["picked"][0]
    assert end["picked"][0].endswith("s_endpgm")
    assert drawn < 50  # only what is in view
