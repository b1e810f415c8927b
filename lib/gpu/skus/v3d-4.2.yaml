# The V3D 4.2 of the Raspberry Pi 4: one core, of two slices with four QPUs each. The identity is
# from Mesa 22.3's v3d_noop.c; CTL_IDENT0 and CTL_IDENT1 are also measured.
name: v3d-4.2
interface: v3d
shader: qpu
driver: v3d
compatible: brcm,2711-v3d
architecture: 42
warp_width: 16
cores: 1
page_tables:
  - {format: single-level, config: 0}
registers:
  HUB_UIFCFG: 0x45
  HUB_IDENT1: 0x000e1124
  HUB_IDENT2: 0x100
  HUB_IDENT3: 0xe00
  CTL_IDENT0: 0x04443356
  CTL_IDENT1: 0x81001422
  CTL_IDENT2: 0x40078121
  # No source gives these two, and no recording may read them. Drivers adapt to what they find.
  MMU_DEBUG_INFO: 0x550 # 35 bits of address on both sides
  BRIDGE_REVISION: 0x700
boards: {rpi4: {}, bcm2711: {}}
