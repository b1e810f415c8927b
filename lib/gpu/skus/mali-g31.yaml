# The Mali-G31 of the ODROID-C4. Identity, features and cores are from Linux's boot messages on
# boards with this GPU. Registers that Linux does not print are taken from `like`.
name: mali-g31
interface: mali-jm
shader: bifrost
driver: panfrost
driver_limit_us: 500000 # JOB_TIMEOUT_MS in Linux 6.1 to 7.2
compatible: arm,mali-bifrost
like: mali-g71
architecture: 7
warp_width: 8 # Mesa 22.3, pan_subgroup_size
shader_features: [v7]
page_tables:
  - {format: lpae, config: 0} # Linux 6.1's panfrost
  - {format: aarch64-4k, config: 0x42000006} # the driver's choice; seen only on a G71
registers:
  GPU_ID: 0x70930000
  L2_FEATURES: 0x07100206
  TILER_FEATURES: 0x209
  MEM_FEATURES: 0x1
  MMU_FEATURES: 0x2821
  THREAD_MAX_THREADS: 512 # Mesa 22.3, panfrost_max_thread_count
  SHADER_PRESENT_LO: 0x1
settings: {JM_CONFIG: 0, SHADER_CONFIG: 0x20000} # Linux 6.1, panfrost_gpu_init_quirks
# The values that grpatch may leave in a shader's state; the first replaces another GPU's.
state_fields:
  REGISTER_ALLOCATION: [0, 2] # Mesa 22.3, v7.xml
  SECONDARY_REGISTER_ALLOCATION: [0, 2]
  WAIT_DEPENDENCIES: [0]
  PRELOAD_BIT_23: [0] # Park and Lin's prototype sets it only for a G71
boards: {odroid-c4: {}, s905x3: {}}
# No trace has times, so the rest is the G71's.
timing:
  basis: from published figures and the Mali-G71's constants, not fitted to this GPU
  clock_mhz: 800 # the top rate in Linux's meson-g12-common.dtsi
  lanes: 8 # Arm's datasheet: two engines of four lanes
  l1_size: 4096 # Arm's datasheet
  l2_size: 65536 # L2_FEATURES
  read_mb_per_s: 10560 # Hardkernel gives the board 32 bits of DDR4 at 1,320 MHz.
  write_mb_per_s: 10560
  wake_up_ns: 0 # not known
  tile_threads: 256 # half of THREAD_MAX_THREADS
