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
# Rates are for a slice: four QPUs and their TMU. "Fitted" is to the times on a Pi 4 in the README
# of Idein's py-videocore6. The rest are assumptions.
timing:
  basis: from three published times of assembly programs on a Raspberry Pi 4
  clock_mhz: 500 # measured by py-videocore6
  lanes: 16 # Broadcom's VideoCore IV guide: a QPU does four of its 16 lanes in a cycle
  access_bytes: 16
  l1_size: 4096 # that guide
  l2_size: 131072
  miss_cycles: 4
  merge_cycles: 0
  read_mb_per_s: 11800 # fitted to summation
  write_mb_per_s: 4450 # fitted to scopy
  sustained_percent: 100
  issue_latency: 4
  l1_latency: 40
  l2_latency: 112 # fitted to sgemm, with the other two
  memory_latency: 200
  start_ns: 4000
  wake_up_ns: 0 # not known
  slices: 2
  merged_lanes: 4
  tile_threads: 128 # two batches on each QPU
  tile_registers: 56 # This and the rest are seen in what Mesa 25.0 compiles.
  groups_in_share: 1
  joins_loads: 0
  hoists_loads: 1
