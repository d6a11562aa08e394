"""Line tables for IR that has none."""

import re

from amdgpu_isel.toolchain.line_tables import with_own_lines
from support.llvm import needs_llvm, run

IR = """@text = constant [3 x i8] c"[;{"
define i32 @f(i32 %x,
              i32 %"y;[") { ; a comment {
entry:
  %sum = add i32 %x, %"y;[" ; another
  switch i32 %sum, label %end [
    i32 1, label %ret
  ]
ret:  ; a label
  unreachable
end:
  ret i32 %sum
}
!llvm.module.flags = !{!7}
!7 = !{i32 1, !"amdhsa_code_object_version", i32 500}
"""


@needs_llvm
def test_each_instruction_gets_the_line_that_it_ends_on():
    for newline in "\n", "\r\n":
        text = with_own_lines(IR.replace("\n", newline), 'a "b".ll')
        printed = run("opt", "-S", stdin=text)
        assert re.findall(r"DILocation\(line: (\d+)", printed) == ["5", "8", "10", "12"]
        assert 'filename: "a \\22b\\22.ll"' in printed
        assert "amdhsa_code_object_version" in printed
