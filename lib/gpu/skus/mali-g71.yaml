# The Mali-G71 MP8 of the HiKey 960. Every register value is from Park and Lin's traces.
name: mali-g71
interface: mali-jm
shader: bifrost
driver: panfrost
driver_limit_us: 500000 # JOB_TIMEOUT_MS in Linux 6.1 to 7.2
compatible: arm,mali-bifrost
architecture: 6
warp_width: 4 # Mesa 22.3, pan_subgroup_size
shader_features: [v6]
# The board reports 0x60a0, which Mesa 22.3 refuses; it lists this one.
driver_product: 0x6000
page_tables:
  - {format: aarch64-4k, config: 0x42000006}
registers:
  GPU_ID: 0x60a00002
  L2_FEATURES: 0x07130206
  TILER_FEATURES: 0x809
  MEM_FEATURES: 0x101
  MMU_FEATURES: 0x2830
  AS_PRESENT: 0xff
  JS_PRESENT: 0x7
  THREAD_MAX_THREADS: 384
  THREAD_MAX_WORKGROUP_SIZE: 384
  THREAD_MAX_BARRIER_SIZE: 384
  THREAD_FEATURES: 0x0a046000
  TEXTURE0_FEATURES: 0xffffffff
  TEXTURE1_FEATURES: 0x00ff0fff
  TEXTURE2_FEATURES: 0xfe3fffff
  SLOT0_FEATURES: 0x20e
  SLOT1_FEATURES: 0x4fe
  SLOT2_FEATURES: 0x7e
  SHADER_PRESENT_LO: 0xff
  TILER_PRESENT_LO: 0x1
  L2_PRESENT_LO: 0x1
  COHERENCY_FEATURES: 0x2
settings: {JM_CONFIG: 4, SHADER_CONFIG: 0}
# The values that grpatch may leave in a shader's state; the first replaces another GPU's.
state_fields:
  REGISTER_ALLOCATION: [0] # Mesa 22.3's v6.xml lacks these three
  SECONDARY_REGISTER_ALLOCATION: [0]
  WAIT_DEPENDENCIES: [0]
  PRELOAD_BIT_23: [0, 1] # Mesa leaves it clear, and the traces have it set
boards: {hikey960: {}}
# "Arm" is its guide to the Bifrost shader core. "Fitted" is by `make bench PARTS=estimate`, to the
# traces' jobs. The rest are assumptions that the traces neither confirm nor refute.
timing:
  basis: fitted to the times of real jobs on a HiKey 960
  clock_mhz: 533 # The traces don't say. Of the board's six rates, this one fits them best.
  lanes: 12 # Arm: three engines of four lanes
  access_bytes: 16 # one thread's widest load
  l1_size: 16384 # Arm
  l2_size: 1048576 # L2_FEATURES and MEM_FEATURES: two slices of 512 KiB
  miss_cycles: 9 # fitted, with the next
  merge_cycles: 21
  read_mb_per_s: 17056 # L2_FEATURES: a bus of 128 bits for each slice
  write_mb_per_s: 17056
  sustained_percent: 66 # fitted
  issue_latency: 8
  l1_latency: 20
  l2_latency: 60
  memory_latency: 150
  start_ns: 7000 # The shortest compute job takes 12 us, with its interrupt.
  wake_up_ns: 85000 # fitted; many interrupts come about 350 us late, and the rest at once
  slices: 1
  merged_lanes: 4 # Arm: a warp's accesses to one line are merged
  tile_threads: 384 # THREAD_FEATURES: 24,576 registers, at 64 for each thread
  tile_registers: 50 # This and the rest are seen in what Mesa 25.0 compiles.
  groups_in_share: 8
  joins_loads: 1
  hoists_loads: 0
