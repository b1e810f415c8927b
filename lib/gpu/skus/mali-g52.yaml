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
# armbian/linux-rockchip.
boards:
  odroid-n2: {}
  s922x: {}
  rk3566: {product: 0x7402, cores: 0x1}
  rk3568: {product: 0x7402, cores: 0x1}
  rk3576: {product: 0x7402, cores: 0x7}
