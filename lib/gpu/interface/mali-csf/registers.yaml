# Mali GPUs with a command-stream front end (CSF). They keep the job manager's control block and
# MMU. In place of job slots, firmware takes streams of instructions from rings in memory.
#
# Registers and the firmware's interface are as in Linux 6.12's panthor driver (panthor_regs.h,
# panthor_fw.h, panthor_fw.c, panthor_device.h). Instructions are as in Mesa 25.0's genxml/v10.xml.
# Nothing here comes from Arm's firmware.
interface: mali-csf
extends: mali-jm
prefix: csf
backend: gr_mali_csf
number: 4
driver_only: true

constants:
  COMPUTE_SLOT: ~
  USUAL_JOB_FLAGS: ~
  # Mesa's drm-shim has these four from a G610.
  GROUPS: 8
  STREAMS: 8 # of each group
  REGISTERS: 96
  WAIT_SLOTS: 8
  KERNEL_REGISTERS: 4 # The last ones do not outlast a submission.
  CALL_DEPTH: 8 # Mesa's decode_csf.c
  INSTRUCTION_SIZE: 8
  STREAM_ALIGNMENT: 64
  KERNEL_BASE: 0xfffff0000000 # panthor keeps at least the addresses from here on for itself.
  SHARED_BASE: 0x04000000 # The firmware's interface is here, in the first address space.
  FIRMWARE_VERSION: 0x01050000 # yakogl's notes on the NanoPC-T6 give this and the next.
  SUSPEND_SIZE: 25600

fields:
  JM_CONFIG: ~
  SHADER_CONFIG: ~
  JS_STATE: ~
  JS_CONFIG: ~
  JOB_IRQ: {DONE: ~, FAILED: ~, GROUPS: [0, 31], GLOBAL: 31}
  COMMAND: {TYPE: [0, 8], PAYLOAD: [8, 24]} # of GPU_COMMAND
  # A request is a bit that differs between an input block's REQUEST and its output block's ACK.
  GLOBAL_REQUEST: {HALT: 0, ENABLE_CORES: 2, OF_HOST: [0, 11]}
  GROUP_REQUEST: {STATE: [0, 3], STATUS_UPDATE: 5, OF_HOST: [0, 6], SYNC_UPDATE: 28, IDLE: 29}
  STREAM_REQUEST: {STATE: [0, 3], OF_HOST: [0, 12], FATAL: 30}
  GROUP_CONFIG: {ADDRESS_SPACE: [0, 4]}
  STREAM_FEATURES: {LAST_REGISTER: [0, 8], WAIT_SLOTS: [8, 8], COMPUTE: 16, FRAGMENT: 17, TILER: 18}
  STREAM_WAIT: {GREATER: 24, IS_64_BIT: 30, SYNC: 31}
  # The fields of instructions. Those named for a role hold a register's number.
  CS:
    OPCODE: [56, 8]
    TARGET: [48, 8]
    SOURCE: [40, 8] # It is also the address of an access or a call.
    DATA: [32, 8] # It is also the length of a call.
    IMMEDIATE48: [0, 48]
    IMMEDIATE32: [0, 32]
    OFFSET: [0, 16]
    MASK: [16, 16] # It names registers to load or store, or else slots to wait for.
    SIGNAL_SLOT: [48, 4]
    CONDITION: [28, 3]
    WAIT_CONDITION: [28, 4]
    STATE: [32, 2]
    SYNC_SCOPE: [1, 2]
    FLUSH_L2: [0, 4]
    FLUSH_LOAD_STORE: [4, 4]
    FLUSH_OTHERS: 9
    ENDPOINT_SLOT: [0, 4]
    OTHER_SLOT: [4, 4]
    RESOURCES: [0, 4]
    TASK_INCREMENT: [0, 14]
    TASK_AXIS: [14, 2]
    RESOURCES_SELECT: [40, 2]
    PROGRAM_SELECT: [42, 2]
    STORAGE_SELECT: [44, 2]
    UNIFORMS_SELECT: [46, 2]
  UNIFORMS: {ADDRESS: [0, 48], PAIRS: [56, 8]}
  GROUP_SIZE: {LAST_X: [0, 10], LAST_Y: [10, 10], LAST_Z: [20, 10]}

values:
  JS_COMMAND: ~
  GPU_COMMAND:
    SOFT_RESET: 0x101
    HARD_RESET: 0x201
    CLEAN_CACHES: ~
    CLEAN_INVALIDATE_CACHES: ~
  COMMAND_TYPE: {RESET: 1, FLUSH_CACHES: 4}
  FORMAT: {LPAE: ~, AARCH64: 0}
  MCU_CONTROL: {DISABLE: 0, ENABLE: 1, AUTO: 2}
  MCU_STATUS: {DISABLED: 0, ENABLED: 1, HALTED: 2, FATAL: 3}
  EXCEPTION:
    JOB_CONFIG_FAULT: ~
    JOB_POWER_FAULT: ~
    JOB_READ_FAULT: ~
    JOB_WRITE_FAULT: ~
    JOB_AFFINITY_FAULT: ~
    JOB_BUS_FAULT: ~
    CS_CONFIG_FAULT: 0x40
    CS_ENDPOINT_FAULT: 0x44
    CS_BUS_FAULT: 0x48
    CS_INSTR_INVALID: 0x49
    CS_CALL_STACK_OVERFLOW: 0x4a

  # The offsets of fields in the firmware's blocks. A control block says where the other two are.
  CONTROL_BLOCK: {GROUPS: 0x1000, STREAMS: 0x40} # The latter is in a group's own.
  GLOBAL_CONTROL: {VERSION: 0, INPUT: 8, OUTPUT: 12, GROUP_COUNT: 16, GROUP_STRIDE: 20}
  GLOBAL_INPUT: {REQUEST: 0, IRQ_MASK: 4, DOORBELL: 8, CORES: 0x18}
  GLOBAL_OUTPUT: {ACK: 0, DOORBELL: 8}
  GROUP_CONTROL:
    {INPUT: 4, OUTPUT: 8, SUSPEND_SIZE: 12, PROTECTED_SUSPEND_SIZE: 16, STREAM_COUNT: 20, STREAM_STRIDE: 24}
  GROUP_INPUT:
    REQUEST: 0
    IRQ_MASK: 4
    DOORBELL: 8
    STREAM_IRQ: 12
    CORES: 0x20
    SUSPEND_BUFFER: 0x40
    CONFIG: 0x50
  GROUP_OUTPUT: {ACK: 0, DOORBELL: 8, STREAM_IRQ: 12, IS_IDLE: 0x18}
  STREAM_CONTROL: {FEATURES: 0, INPUT: 4, OUTPUT: 8}
  STREAM_INPUT: {REQUEST: 0, RING: 0x10, RING_SIZE: 0x18, INSERT_AT: 0x30, EXTRACT_AT: 0x38}
  STREAM_OUTPUT:
    ACK: 0
    WAIT: 0x48
    WAIT_ADDRESS: 0x50
    WAIT_VALUE_LO: 0x58
    BLOCKED: 0x60
    WAIT_VALUE_HI: 0x64
    FATAL: 0x84
    FATAL_INFO: 0x90
  GROUP_STATE: {TERMINATE: 0, START: 1, SUSPEND: 2, RESUME: 3}
  STREAM_STATE: {STOP: 0, START: 1}
  BLOCKED: {NOT: 0, ON_SYNC: 3}

  OPCODE:
    NOP: 0
    MOVE: 1
    MOVE32: 2
    WAIT: 3
    RUN_COMPUTE: 4
    RUN_TILING: 5
    RUN_IDVS: 6
    RUN_FRAGMENT: 7
    RUN_FULLSCREEN: 8
    FINISH_TILING: 9
    FINISH_FRAGMENT: 11
    ADD_IMMEDIATE32: 16
    ADD_IMMEDIATE64: 17
    UMIN32: 18
    LOAD_MULTIPLE: 20
    STORE_MULTIPLE: 21
    BRANCH: 22
    SET_SB_ENTRY: 23
    PROGRESS_WAIT: 24
    SET_EXCEPTION_HANDLER: 25
    CALL: 32
    JUMP: 33
    REQ_RESOURCE: 34
    FLUSH_CACHE2: 36
    SYNC_ADD32: 37
    SYNC_SET32: 38
    SYNC_WAIT32: 39
    STORE_STATE: 40
    PROT_REGION: 41
    PROGRESS_STORE: 42
    PROGRESS_LOAD: 43
    RUN_COMPUTE_INDIRECT: 44
    ERROR_BARRIER: 47
    HEAP_SET: 48
    HEAP_OPERATION: 49
    TRACE_POINT: 50
    SYNC_ADD64: 51
    SYNC_SET64: 52
    SYNC_WAIT64: 53
  CONDITION: {LE: 0, GT: 1, EQ: 2, NE: 3, LT: 4, GE: 5, ALWAYS: 6}
  STATE: {TIMESTAMP: 0, CYCLES: 1, DISJOINT_COUNT: 2, ERROR: 3}
  SYNC_SCOPE: {SYSTEM: 0, GROUP: 2}
  RESOURCE: {COMPUTE: 1}
  # A dispatch reads these registers. It selects one of four pairs from each of the first four.
  DISPATCH:
    RESOURCES: 0
    UNIFORMS: 8
    PROGRAM: 16
    STORAGE: 24
    ATTRIBUTE_OFFSET: 32
    GROUP_SIZE: 33
    OFFSETS: 34
    GROUPS: 37

# A recording may use no register, so `read` and `write` go unused here.
blocks:
  control:
    registers:
      JS_PRESENT: ~
      LATEST_FLUSH: ~
      AFBC_FEATURES: ~
      PRFCNT_BASE_LO: ~
      PRFCNT_BASE_HI: ~
      PRFCNT_CONFIG: ~
      PRFCNT_JM_EN: ~
      PRFCNT_SHADER_EN: ~
      PRFCNT_TILER_EN: ~
      PRFCNT_MMU_L2_EN: ~
      THREAD_TLS_ALLOC: ~
      STACK_PRESENT_LO: ~
      STACK_PRESENT_HI: ~
      JM_CONFIG: ~
      SHADER_CONFIG: ~
      TILER_CONFIG: ~
      L2_MMU_CONFIG: ~
      JOB_IRQ_JS_STATE: ~
      CSF_ID: {at: 0x01c, read: constant}
      TIMESTAMP_OFFSET_LO: {at: 0x088, driver: true}
      TIMESTAMP_OFFSET_HI: {at: 0x08c, driver: true}
      CYCLE_COUNT_LO: {at: 0x090, driver: true}
      CYCLE_COUNT_HI: {at: 0x094, driver: true}
      TIMESTAMP_LO: {at: 0x098, driver: true}
      TIMESTAMP_HI: {at: 0x09c, driver: true}
      REVISION: {at: 0x280, read: constant}
      MCU_CONTROL: {at: 0x700, driver: true}
      MCU_STATUS: {at: 0x704, driver: true}
  slot_features: ~
  job_slots: ~
  # The chip has one window, in which each group is 64 KiB.
  user:
    group: 1
    base: 0
    registers: {LATEST_FLUSH: {at: 0, driver: true}}
  # The first is the firmware's own, and each group of streams has one of the others.
  doorbells:
    {prefix: DOORBELL, group: 8, base: 0, stride: 0x1000000, count: 9, registers: {RING: {at: 0, driver: true}}}

operations: []
page_table_formats: {lpae: ~}

# A job is one stream, which sets every register that it reads. The GPU is not given `descriptors`:
# it tells the tools which buffer the program's driver made for this job alone.
jobs:
  words:
    head: {kind: address}
    slot: ~
    cores: ~
    flags: ~
    descriptors: {kind: address}
    size: {kind: number}
    core_mask: {kind: cores}
  slots: ~
  flushing_flags: ~
  decoder: csf

# Only the kernel's driver touches registers, so a job has no steps to spell out.
sequences:
  start:
    - {do: reset}
    - {do: set-page-table}
  job: []
