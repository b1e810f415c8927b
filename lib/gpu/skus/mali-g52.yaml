# The Mali-G52 of the ODROID-N2. Identity, features and cores are from Linux's boot messages on
# boards with this GPU. Registers that Linux does not print are taken from `like`.
name: mali-g52
interface: mali-jm
shader: bifrost
driver: panfrost
driver_limit_us: 500000 # JOB_TIMEOUT_MS in Linux 6.1 to 7.2
compatible: arm,mali-bifrost
like: mali-g71
architecture: 7
warp_width: 8 # Mesa 22.3, pan_subgroup_size
shader_features: [v7, full_clper] # Mesa 22.3, bi_quirks.h
page_tables:
  - {format: lpae, config: 0} # Linux 6.1's panfrost
  - {format: aarch64-4k, config: 0x42000006} # the driver's choice; seen only on a G71
registers:
  GPU_ID: 0x72120000
  L2_FEATURES: 0x07110206
  TILER_FEATURES: 0x809
  MEM_FEATURES: 0x1
  MMU_FEATURES: 0x2830
  THREAD_MAX_THREADS: 768 # Mesa 22.3, panfrost_max_thread_count
  SHADER_PRESENT_LO: 0x3
settings: {JM_CONFIG: 0xf0000, SHADER_CONFIG: 0} # Linux 6.1, panfrost_gpu_init_quirks
# The values that grpatch may leave in a shader's state; the first replaces another GPU's.
state_fields:
  REGISTER_ALLOCATION: [0, 2] # Mesa 22.3, v7.xml
  SECONDARY_REGISTER_ALLOCATION: [0, 2]
  WAIT_DEPENDENCIES: [0]
  PRELOAD_BIT_23: [0] # Park and Lin's prototype sets it only for a G71
# Each is from panfrost's boot messages on that board; the RK3566's are in pull request 103 of
# armbian/linux-rockchip. Rockchip lists the G52 with two engines for the RK3566.
boards:
  odroid-n2: {}
  s922x: {}
  rk3566: {product: 0x7402, cores: 0x1, lanes: 16}
  rk3568: {product: 0x7402, cores: 0x1, lanes: 16}
  rk3576: {product: 0x7402, cores: 0x7, lanes: 16}
# No trace has times, so the rest is the G71's. docs/internals/estimate.md has the published times.
timing:
  basis: from published figures and the Mali-G71's constants, not fitted to this GPU
  clock_mhz: 800 # the top rate in Linux's meson-g12-common.dtsi and rk356x.dtsi
  lanes: 24 # Arm's datasheet: two or three engines of eight lanes
  access_bytes: 32 # With 16, ncnn's MobileNet could not load its operands in its published time.
  l2_size: 131072 # L2_FEATURES
  read_mb_per_s: 10560 # Hardkernel gives the board 32 bits of DDR4 at 1,320 MHz.
  write_mb_per_s: 10560
  wake_up_ns: 0 # not known
  merged_lanes: 8
