# An imaginary chip: gfx1100 with scalar float instructions, a wider offset in its global
# instructions, and an erratum. docs/subtargets.md describes the format.
format: 1

features: [negative-global-offset-bug]

chips:
  gfx1190:
    extends: gfx1100
    aliases: [kestrel]
    add: [salu-float, negative-global-offset-bug]
    remove: [user-sgpr-init16-bug]
    address_modes:
      global:
        encodable: [-32768, 32767]
        errata:
          negative-global-offset-bug: {lowest: -4096}
