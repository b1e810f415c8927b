# What a job chain is made of. Layouts are as in Mesa 22.3's genxml/v6.xml and v7.xml.
# A field is [32-bit word, lowest bit, width].
shader: bifrost
prefix: mali
descriptors:
  JOB:
    size: 32
    fields:
      STATUS: [0, 0, 32]
      FIRST_INCOMPLETE_TASK: [1, 0, 32]
      FAULT_POINTER: [2, 0, 64]
      IS_64_BIT: [4, 0, 1]
      TYPE: [4, 1, 7]
      BARRIER: [4, 8, 1]
      INDEX: [4, 16, 16]
      DEPENDENCY_1: [5, 0, 16]
      DEPENDENCY_2: [5, 16, 16]
      NEXT: [6, 0, 64]
  # The words of each kind of job count from the start of its header.
  WRITE_VALUE_JOB:
    size: 56
    fields:
      ADDRESS: [8, 0, 64]
      TYPE: [10, 0, 32]
      IMMEDIATE: [12, 0, 64]
  CACHE_FLUSH_JOB:
    size: 40
    fields:
      L2_CLEAN: [9, 0, 1]
      L2_INVALIDATE: [9, 1, 1]
  COMPUTE_JOB:
    size: 192
    fields:
      # Six sizes, each less one, packed at the shifts that follow.
      INVOCATIONS: [8, 0, 32]
      SIZE_Y_SHIFT: [9, 0, 5]
      SIZE_Z_SHIFT: [9, 5, 5]
      GROUPS_X_SHIFT: [9, 10, 6]
      GROUPS_Y_SHIFT: [9, 16, 6]
      GROUPS_Z_SHIFT: [9, 22, 6]
      THREAD_GROUP_SPLIT: [9, 28, 4]
      TASK_SPLIT: [10, 26, 4]
      OFFSET_START: [17, 0, 32]
      POSITION: [20, 0, 64]
      UNIFORM_BUFFERS: [22, 0, 64]
      TEXTURES: [24, 0, 64]
      SAMPLERS: [26, 0, 64]
      PUSH_UNIFORMS: [28, 0, 64]
      STATE: [30, 0, 64]
      ATTRIBUTE_BUFFERS: [32, 0, 64]
      ATTRIBUTES: [34, 0, 64]
      VARYING_BUFFERS: [36, 0, 64]
      VARYINGS: [38, 0, 64]
      VIEWPORT: [40, 0, 64]
      OCCLUSION: [42, 0, 64]
      LOCAL_STORAGE: [44, 0, 64]
  STATE:
    size: 64
    fields:
      SHADER: [0, 0, 64]
      SAMPLER_COUNT: [2, 0, 16]
      TEXTURE_COUNT: [2, 16, 16]
      ATTRIBUTE_COUNT: [3, 0, 16]
      UNIFORM_BUFFER_COUNT: [4, 0, 8]
      HAS_BARRIER: [4, 11, 1]
      REGISTER_ALLOCATION: [4, 12, 2] # v7 only
      SECONDARY_REGISTER_ALLOCATION: [4, 14, 2] # v7 only
      WAIT_DEPENDENCIES: [4, 30, 2] # v7 only, for fragment shaders
      PRELOAD: [12, 6, 9] # the flags below, which stand for consecutive registers
      PRELOAD_PC: [12, 6, 1]
      PRELOAD_LOCAL_XY: [12, 7, 1]
      PRELOAD_LOCAL_Z: [12, 8, 1]
      PRELOAD_GROUP_X: [12, 9, 1]
      PRELOAD_GROUP_Y: [12, 10, 1]
      PRELOAD_GROUP_Z: [12, 11, 1]
      PRELOAD_GLOBAL_X: [12, 12, 1]
      PRELOAD_GLOBAL_Y: [12, 13, 1]
      PRELOAD_GLOBAL_Z: [12, 14, 1]
      UNIFORM_PAIRS: [12, 15, 7]
      PRELOAD_BIT_23: [12, 23, 1] # Arm's driver sets it on a G71; its meaning is not public
      SECONDARY_SHADER: [14, 0, 64]
  LOCAL_STORAGE:
    size: 32
    fields:
      TLS_SIZE: [0, 0, 5]
      TLS_STACK_OFFSET: [0, 5, 27]
      WLS_INSTANCES: [1, 0, 5]
      WLS_SIZE_BASE: [1, 5, 2]
      WLS_SIZE_SCALE: [1, 8, 5]
      TLS_BASE: [2, 0, 64]
      WLS_BASE: [4, 0, 64]
  UNIFORM_BUFFER:
    size: 8
    fields:
      LAST_ENTRY: [0, 0, 12]
      POINTER: [0, 12, 52] # in entries
  ATTRIBUTE:
    size: 8
    fields:
      BUFFER_INDEX: [0, 0, 9]
      FORMAT: [0, 10, 22]
      OFFSET: [1, 0, 32]
  ATTRIBUTE_BUFFER:
    size: 16
    fields:
      TYPE: [0, 0, 6]
      POINTER: [0, 6, 50] # in units of 64 bytes
      STRIDE: [2, 0, 32]
      BYTES: [3, 0, 32]
  # Follows an attribute buffer of a 3D type.
  ATTRIBUTE_EXTENT:
    size: 16
    fields:
      LAST_S: [0, 16, 16]
      LAST_T: [1, 0, 16]
      LAST_R: [1, 16, 16]
      ROW_STRIDE: [2, 0, 32]
      SLICE_STRIDE: [3, 0, 32]
  TEXTURE:
    size: 32
    fields:
      DIMENSIONS: [0, 4, 2] # 0 is a cube
      FORMAT: [0, 10, 22]
      LAST_X: [1, 0, 16]
      LAST_Y: [1, 16, 16]
      SWIZZLE: [2, 0, 12]
      LAYOUT: [2, 12, 4]
      LAST_LEVEL: [2, 16, 5]
      SAMPLES_LOG2: [3, 13, 3]
      SURFACES: [4, 0, 64] # one for each level of each layer
      LAST_LAYER: [6, 0, 16]
      LAST_Z: [7, 0, 16]
  SURFACE:
    size: 16
    fields:
      POINTER: [0, 0, 64]
      ROW_STRIDE: [2, 0, 32]
      SLICE_STRIDE: [3, 0, 32]
  SAMPLER:
    size: 32
    fields:
      WRAP_Z: [0, 8, 4]
      WRAP_Y: [0, 12, 4]
      WRAP_X: [0, 16, 4]
      NORMALIZED: [0, 25, 1]
      MINIFY_NEAREST: [0, 27, 1]
      MAGNIFY_NEAREST: [0, 28, 1]
      MIPMAPS: [0, 30, 2]
      LOWEST_LOD: [1, 0, 13]
      HIGHEST_LOD: [1, 16, 13]
      LOD_BIAS: [2, 0, 16]
      BORDER_RED: [4, 0, 32] # the other channels follow
  # The third source of TEXC, from Mesa's bifrost.h.
  TEXTURE_CONTROL:
    size: 4
    fields:
      SAMPLER: [0, 0, 4] # without BOTH_INDICES, the next three fields instead
      TEXTURE_STAGED: [0, 0, 1]
      SAMPLER_STAGED: [0, 1, 1]
      SINGLE: [0, 2, 2] # all ones
      INDEX: [0, 4, 7]
      BOTH_INDICES: [0, 11, 1]
      OPERATION: [0, 12, 3]
      OFFSETS: [0, 15, 1]
      SHADOW: [0, 16, 1]
      ARRAY: [0, 17, 1]
      DIMENSIONS: [0, 18, 2]
      MODE: [0, 20, 3]
      RESULT: [0, 24, 4]
      CHANNELS: [0, 28, 4]
  PIXEL_FORMAT:
    size: 4
    fields:
      SWIZZLE: [0, 0, 12]
      CODE: [0, 12, 8] # a packed format, or the next three fields
      WIDTH_LOG2: [0, 12, 3]
      LAST_CHANNEL: [0, 15, 2]
      CLASS: [0, 17, 3]
      SRGB: [0, 20, 1]
      BIG_ENDIAN: [0, 21, 1]

constants:
  TLS_UNIT: 16
  HALF_REGISTERS_GAP: 16 # a thread with 32 registers lacks the 32 from here up
  TILE_SIDE: 16
  FORMAT_WIDTH_FLOAT: 7
  JOB_ALIGNMENT: 64
  SHADER_ALIGNMENT: 128
  SHADER_PREFETCH: 128 # bytes after the last clause that must be mapped; Mesa's bifrost_compile.c
  JOB_WRITE_BACK_SIZE: 16 # the status, the first incomplete task and the fault pointer
  UNIFORM_PAIR_SIZE: 8
  UNIFORM_ENTRY_SIZE: 16
  ATTRIBUTE_BUFFER_UNIT: 64

values:
  JOB_KIND:
    NULL: 1
    WRITE_VALUE: 2
    CACHE_FLUSH: 3
    COMPUTE: 4
    VERTEX: 5
    GEOMETRY: 6
    TILER: 7
    FUSED: 8
    FRAGMENT: 9
    INDEXED_VERTEX: 10
  WRITE_VALUE:
    CYCLE_COUNTER: 1
    TIMESTAMP: 2
    ZERO: 3
    IMMEDIATE_8: 4
    IMMEDIATE_16: 5
    IMMEDIATE_32: 6
    IMMEDIATE_64: 7
  ATTRIBUTE_LAYOUT: {1D: 1, 3D_LINEAR: 5, 3D_INTERLEAVED: 6, CONTINUATION: 32}
  REGISTER_ALLOCATION: {ALL: 0, HALF: 2}
  # The registers that a thread starts with. Local ids have 16 bits each.
  PRELOADED: {PC: 54, LOCAL_XY: 55, LOCAL_Z: 56, GROUP_X: 57, GLOBAL_X: 60}
  FORMAT_CLASS: {SNORM: 3, UINT: 4, UNORM: 5, SINT: 6}
  PACKED_FORMAT:
    RGB565: 64
    RGB5_A1: 65
    RGB10_A2_UNORM: 67
    RGB10_A2_UINT: 71
    R11_G11_B10_FLOAT: 89
  TEXEL_ORDER: {TILED: 1, LINEAR: 2}
  WRAP: {REPEAT: 8, TO_EDGE: 9, TO_BORDER: 11, MIRRORED: 4} # the last is a flag
  MIPMAPS: {NEAREST: 0, NONE: 1, BLEND: 3}
  TEXTURE_OPERATION: {FETCH: 6, FILTER: 7}
  TEXTURE_MODE: {TEXEL: 1, GATHER_RED: 4, GIVEN_LOD: 4, ZERO_LOD: 6} # two to fetch, two to filter
  TEXTURE_RESULT: {F16: 0, F32: 4, U16: 12, S16: 13, U32: 14, S32: 15}
  CHANNEL: {R: 0, G: 1, B: 2, A: 3, ZERO: 4, ONE: 5} # v6's swizzle has one for each channel
  CHANNEL_ORDER: {RGBA: 0, BGRA: 4, ALPHA_ONE: 16} # v7's; the last is a flag
