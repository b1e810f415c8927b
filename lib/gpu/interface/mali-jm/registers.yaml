# The registers of Mali GPUs with a job manager, and the ways in which a driver uses them.
#
# Offsets and fields are as in Linux 6.1's panfrost driver (panfrost_regs.h, panfrost_device.h,
# io-pgtable-arm.c); names are those that Arm's kbase driver logs. "Measured" means seen in Park
# and Lin's traces of a Mali-G71. docs/porting/gpu-descriptions.md explains the keys.
interface: mali-jm
prefix: mali
backend: gr_mali
number: 1
address_bits: 48
pointer_size: 8
product: {register: GPU_ID, field: GPU_ID_PRODUCT}

constants:
  BUS_ADDRESS_BITS: 40
  TABLE_LEVELS: 4
  TABLE_INDEX_BITS: 9
  COMPUTE_SLOT: 1
  USUAL_JOB_FLAGS: 0x83300 # middle priority; clean and invalidate the caches before and after
  FLUSH_ID_AFTER_RESET: 0xffffe0 # measured
  PRODUCT_MASK: 0xf00f # architecture and product; the bits between are revisions
  LOCK_EVERYTHING: 47 # log2 of the size of the range, less one

# A field is a bit, or [lowest bit, width].
fields:
  GPU_ID: {PRODUCT: [16, 16]}
  MMU_FEATURES: {VA_BITS: [0, 8], PA_BITS: [8, 8]}
  GPU_IRQ:
    FAULT: 0
    MULTIPLE_FAULTS: 7
    RESET_COMPLETED: 8
    POWER_CHANGED: 9
    POWER_CHANGED_ALL: 10
    SAMPLE_COMPLETED: 16
    CLEAN_CACHES_COMPLETED: 17
  FLUSH_ID: {COUNT: [0, 24]}
  JM_CONFIG: {FORCE_COHERENCY: [2, 2], IDVS_GROUP_SIZE: [16, 6]}
  SHADER_CONFIG: {TLS_HASH: 17, VAR_ALGORITHM: 29}
  JOB_IRQ: {DONE: [0, 16], FAILED: [16, 16]} # a bit per slot
  JS_STATE: {ACTIVE: [0, 16], QUEUED: [16, 16]}
  JS_CONFIG:
    ADDRESS_SPACE: [0, 4]
    START_FLUSH: [8, 2]
    START_MMU: 10
    CHAIN_FLAG: 11
    END_FLUSH: [12, 2]
    FLUSH_REDUCTION: 14
    NO_DESCRIPTOR_WRITE_BACK: 15
    PRIORITY: [16, 4]
  MMU_IRQ: {PAGE_FAULT: [0, 16], BUS_FAULT: [16, 16]} # a bit per address space
  AS_STATUS: {ACTIVE: 0}
  AS_FAULTSTATUS: {EXCEPTION: [0, 8], ACCESS: [8, 2]}
  AS_LOCKADDR: {WIDTH: [0, 6]}
  AS_TRANSTAB: {MODE: [0, 2], READ_INNER: 2, SHARE_OUTER: 4}
  AS_TRANSCFG: {MODE: [0, 4], WALK_ATTRIBUTES: [24, 2], READ_ALLOCATE: 30}
  PTE:
    TYPE: [0, 2]
    ACCESSIBLE: 6
    AARCH64_READ_ONLY: 7
    LPAE_WRITABLE: 7
    AARCH64_ACCESSED: 10
    ADDRESS: [12, 36]
    NO_EXECUTE: 54

values:
  GPU_COMMAND: {NOP: 0, SOFT_RESET: 1, HARD_RESET: 2, CLEAN_CACHES: 7, CLEAN_INVALIDATE_CACHES: 8}
  # What panfrost writes after each reset of an Amlogic SoC's GPU (panfrost_gpu_amlogic_quirk).
  PWR_KEY: {UNLOCK: 0x2968a819}
  PWR_OVERRIDE1: {AMLOGIC: 0x200fff}
  JS_COMMAND:
    NOP: 0
    START: 1
    SOFT_STOP: 2
    HARD_STOP: 3
    SOFT_STOP_0: 4
    HARD_STOP_0: 5
    SOFT_STOP_1: 6
    HARD_STOP_1: 7
  AS_COMMAND: {NOP: 0, UPDATE: 1, LOCK: 2, UNLOCK: 3, FLUSH_PT: 4, FLUSH_MEM: 5}
  FLUSH_MODE: {NONE: 0, CLEAN: 1, CLEAN_INVALIDATE: 3} # in START_FLUSH and END_FLUSH
  FAULT_ACCESS: {ATOMIC: 0, EXECUTE: 1, READ: 2, WRITE: 3}
  TRANSTAB_MODE: {UNMAPPED: 0, IDENTITY: 2, TABLE: 3}
  TRANSCFG_MODE: {LEGACY: 0, UNMAPPED: 1, IDENTITY: 2, AARCH64_4K: 6}
  FORMAT: {LPAE: 1} # its place in page_table_formats
  PTE_TYPE: {BLOCK: 1, TABLE: 3, LPAE_PAGE: 1, AARCH64_PAGE: 3}
  # In JS_STATUS, job headers and AS_FAULTSTATUS. Add the table's level to those that end in _0.
  EXCEPTION:
    NOT_STARTED: 0x00
    DONE: 0x01
    STOPPED: 0x03
    TERMINATED: 0x04
    KABOOM: 0x05
    EUREKA: 0x06
    ACTIVE: 0x08
    JOB_CONFIG_FAULT: 0x40
    JOB_POWER_FAULT: 0x41
    JOB_READ_FAULT: 0x42
    JOB_WRITE_FAULT: 0x43
    JOB_AFFINITY_FAULT: 0x44
    JOB_BUS_FAULT: 0x48
    INSTR_INVALID_PC: 0x50
    INSTR_INVALID_ENC: 0x51
    INSTR_TYPE_MISMATCH: 0x52
    INSTR_OPERAND_FAULT: 0x53
    INSTR_TLS_FAULT: 0x54
    INSTR_BARRIER_FAULT: 0x55
    INSTR_ALIGN_FAULT: 0x56
    DATA_INVALID_FAULT: 0x58
    ADDR_RANGE_FAULT: 0x5a
    UNKNOWN: 0x7f
    TRANSLATION_FAULT_0: 0xc0
    PERMISSION_FAULT_0: 0xc8
    TABLE_BUS_FAULT_0: 0xd0
    ACCESS_FLAG_0: 0xd8

# `read` is what a read means: a constant, a state of some `unit`, or a counter. `write` is the
# bits that a recording may set, and `only` the one value that it may write. A `driver` register
# belongs to the nano driver. A recording may do nothing else. With `cores`, a value has a
# bit for each shader core that is powered, or that runs a job.
blocks:
  control:
    base: 0
    registers:
      GPU_ID: {at: 0x000, read: constant}
      L2_FEATURES: {at: 0x004, read: constant}
      CORE_FEATURES: {at: 0x008, read: constant}
      TILER_FEATURES: {at: 0x00c, read: constant}
      MEM_FEATURES: {at: 0x010, read: constant}
      MMU_FEATURES: {at: 0x014, read: constant}
      AS_PRESENT: {at: 0x018, read: constant}
      JS_PRESENT: {at: 0x01c, read: constant}
      GPU_IRQ_RAWSTAT: {at: 0x020, read: state, unit: power}
      GPU_IRQ_CLEAR: {at: 0x024, write: [GPU_IRQ]}
      GPU_IRQ_MASK: {at: 0x028, read: state, write: [GPU_IRQ]}
      GPU_IRQ_STATUS: {at: 0x02c, read: state, unit: power}
      GPU_COMMAND: {at: 0x030, driver: true}
      GPU_STATUS: {at: 0x034, read: state, unit: any}
      LATEST_FLUSH: {at: 0x038, read: counter}
      GPU_FAULTSTATUS: {at: 0x03c, read: state}
      GPU_FAULTADDRESS_LO: {at: 0x040, driver: true}
      GPU_FAULTADDRESS_HI: {at: 0x044, driver: true}
      AFBC_FEATURES: {at: 0x04c, read: constant}
      PWR_KEY: {at: 0x050}
      PWR_OVERRIDE0: {at: 0x054}
      PWR_OVERRIDE1: {at: 0x058}
      PRFCNT_BASE_LO: {at: 0x060}
      PRFCNT_BASE_HI: {at: 0x064}
      PRFCNT_CONFIG: {at: 0x068}
      PRFCNT_JM_EN: {at: 0x06c}
      PRFCNT_SHADER_EN: {at: 0x070}
      PRFCNT_TILER_EN: {at: 0x074}
      PRFCNT_MMU_L2_EN: {at: 0x07c}
      THREAD_MAX_THREADS: {at: 0x0a0, read: constant}
      THREAD_MAX_WORKGROUP_SIZE: {at: 0x0a4, read: constant}
      THREAD_MAX_BARRIER_SIZE: {at: 0x0a8, read: constant}
      THREAD_FEATURES: {at: 0x0ac, read: constant}
      SHADER_PRESENT_LO: {at: 0x100, read: constant}
      SHADER_PRESENT_HI: {at: 0x104, read: constant}
      TILER_PRESENT_LO: {at: 0x110, read: constant}
      TILER_PRESENT_HI: {at: 0x114, read: constant}
      L2_PRESENT_LO: {at: 0x120, read: constant}
      L2_PRESENT_HI: {at: 0x124, read: constant}
      SHADER_READY_LO: {at: 0x140, read: state, unit: power, cores: power}
      SHADER_READY_HI: {at: 0x144, read: state, unit: power}
      TILER_READY_LO: {at: 0x150, read: state, unit: power}
      TILER_READY_HI: {at: 0x154, read: state, unit: power}
      L2_READY_LO: {at: 0x160, read: state, unit: power}
      L2_READY_HI: {at: 0x164, read: state, unit: power}
      SHADER_PWRON_LO: {at: 0x180, write: 0xffffffff, cores: power}
      SHADER_PWRON_HI: {at: 0x184, write: 0}
      TILER_PWRON_LO: {at: 0x190, write: 0xffffffff}
      TILER_PWRON_HI: {at: 0x194, write: 0}
      L2_PWRON_LO: {at: 0x1a0, write: 0xffffffff}
      L2_PWRON_HI: {at: 0x1a4, write: 0}
      SHADER_PWROFF_LO: {at: 0x1c0, write: 0xffffffff, cores: power}
      SHADER_PWROFF_HI: {at: 0x1c4, write: 0}
      TILER_PWROFF_LO: {at: 0x1d0, write: 0xffffffff}
      TILER_PWROFF_HI: {at: 0x1d4, write: 0}
      L2_PWROFF_LO: {at: 0x1e0, write: 0xffffffff}
      L2_PWROFF_HI: {at: 0x1e4, write: 0}
      SHADER_PWRTRANS_LO: {at: 0x200, read: state, unit: power, cores: power}
      SHADER_PWRTRANS_HI: {at: 0x204, read: state, unit: power}
      TILER_PWRTRANS_LO: {at: 0x210, read: state, unit: power}
      TILER_PWRTRANS_HI: {at: 0x214, read: state, unit: power}
      L2_PWRTRANS_LO: {at: 0x220, read: state, unit: power}
      L2_PWRTRANS_HI: {at: 0x224, read: state, unit: power}
      COHERENCY_FEATURES: {at: 0x300, read: constant}
      COHERENCY_ENABLE: {at: 0x304, read: state, only: 0x1f} # no coherency; measured
      THREAD_TLS_ALLOC: {at: 0x310, read: constant}
      STACK_PRESENT_LO: {at: 0xe00, read: constant}
      STACK_PRESENT_HI: {at: 0xe04, read: constant}
      JM_CONFIG: {at: 0xf00, read: state, write: [JM_CONFIG]}
      SHADER_CONFIG: {at: 0xf04, read: state, write: [SHADER_CONFIG]}
      TILER_CONFIG: {at: 0xf08, read: state, write: 0}
      L2_MMU_CONFIG: {at: 0xf0c, read: state, write: 0}
      JOB_IRQ_RAWSTAT: {at: 0x1000, read: state, unit: job}
      JOB_IRQ_CLEAR: {at: 0x1004, write: [JOB_IRQ]}
      JOB_IRQ_MASK: {at: 0x1008, read: state, write: [JOB_IRQ]}
      JOB_IRQ_STATUS: {at: 0x100c, read: state, unit: job}
      JOB_IRQ_JS_STATE: {at: 0x1010, read: state, unit: job}
      MMU_IRQ_RAWSTAT: {at: 0x2000, read: state}
      MMU_IRQ_CLEAR: {at: 0x2004, write: [MMU_IRQ]}
      MMU_IRQ_MASK: {at: 0x2008, read: state, write: [MMU_IRQ]}
      MMU_IRQ_STATUS: {at: 0x200c, read: state}
  texture_features:
    {prefix: TEXTURE, base: 0x0b0, stride: 4, count: 4, registers: {FEATURES: {at: 0, read: constant}}}
  slot_features:
    {prefix: SLOT, base: 0x0c0, stride: 4, count: 16, registers: {FEATURES: {at: 0, read: constant}}}
  job_slots:
    prefix: JS
    base: 0x1800
    stride: 0x80
    count: 3
    registers:
      HEAD_LO: {at: 0x00, read: state, unit: job}
      HEAD_HI: {at: 0x04, read: state, unit: job}
      TAIL_LO: {at: 0x08, read: state, unit: job}
      TAIL_HI: {at: 0x0c, read: state, unit: job}
      AFFINITY_LO: {at: 0x10, read: state, unit: job, cores: job}
      AFFINITY_HI: {at: 0x14, read: state, unit: job}
      CONFIG: {at: 0x18, read: state, unit: job}
      COMMAND: {at: 0x20, driver: true}
      STATUS: {at: 0x24, read: state, unit: job}
      HEAD_NEXT_LO: {at: 0x40, write: 0xffffffff}
      HEAD_NEXT_HI: {at: 0x44, write: 0xffff}
      AFFINITY_NEXT_LO: {at: 0x50, write: 0xffffffff, cores: job}
      AFFINITY_NEXT_HI: {at: 0x54, write: 0}
      # No ADDRESS_SPACE: the nano driver sets up only the first.
      CONFIG_NEXT:
        at: 0x58
        write:
          - JS_CONFIG_START_FLUSH
          - JS_CONFIG_START_MMU
          - JS_CONFIG_CHAIN_FLAG
          - JS_CONFIG_END_FLUSH
          - JS_CONFIG_FLUSH_REDUCTION
          - JS_CONFIG_NO_DESCRIPTOR_WRITE_BACK
          - JS_CONFIG_PRIORITY
      COMMAND_NEXT: {at: 0x60, read: state, unit: job, only: JS_COMMAND_START}
      FLUSH_ID_NEXT: {at: 0x70, write: 0xffffffff}
  address_spaces:
    prefix: AS
    base: 0x2400
    stride: 0x40
    count: 8
    registers:
      TRANSTAB_LO: {at: 0x00, driver: true}
      TRANSTAB_HI: {at: 0x04, driver: true}
      MEMATTR_LO: {at: 0x08, driver: true}
      MEMATTR_HI: {at: 0x0c, driver: true}
      LOCKADDR_LO: {at: 0x10, driver: true}
      LOCKADDR_HI: {at: 0x14, driver: true}
      COMMAND: {at: 0x18, driver: true}
      FAULTSTATUS: {at: 0x1c, driver: true}
      FAULTADDRESS_LO: {at: 0x20, driver: true}
      FAULTADDRESS_HI: {at: 0x24, driver: true}
      STATUS: {at: 0x28, driver: true}
      TRANSCFG_LO: {at: 0x30, driver: true}
      TRANSCFG_HI: {at: 0x34, driver: true}

# Files and platforms number the lines in this order. A handler runs from a read of `status` that
# is not zero to the first access of `last`.
interrupts:
  job: {status: JOB_IRQ_STATUS, clear: JOB_IRQ_CLEAR, last: JOB_IRQ_RAWSTAT}
  mmu: {status: MMU_IRQ_STATUS, clear: MMU_IRQ_CLEAR, last: MMU_IRQ_CLEAR}
  gpu: {status: GPU_IRQ_STATUS, clear: GPU_IRQ_CLEAR, last: GPU_IRQ_CLEAR}

# The state machine. A write to `start` makes a unit busy, until its interrupt comes or `status`
# shows `bits` (by default, those written) set or cleared. With no unit busy, the GPU is idle.
operations:
  - {unit: power, start: SHADER_PWRON_LO, line: gpu, status: SHADER_READY_LO, until: set}
  - {unit: power, start: TILER_PWRON_LO, line: gpu, status: TILER_READY_LO, until: set}
  - {unit: power, start: L2_PWRON_LO, line: gpu, status: L2_READY_LO, until: set}
  - {unit: power, start: SHADER_PWROFF_LO, line: gpu, status: SHADER_READY_LO, until: cleared}
  - {unit: power, start: TILER_PWROFF_LO, line: gpu, status: TILER_READY_LO, until: cleared}
  - {unit: power, start: L2_PWROFF_LO, line: gpu, status: L2_READY_LO, until: cleared}
  - {unit: job, start: JS0_COMMAND_NEXT, line: job, status: JOB_IRQ_RAWSTAT, until: set, bits: 1}
  - {unit: job, start: JS1_COMMAND_NEXT, line: job, status: JOB_IRQ_RAWSTAT, until: set, bits: 2}
  - {unit: job, start: JS2_COMMAND_NEXT, line: job, status: JOB_IRQ_RAWSTAT, until: set, bits: 4}

# Files number the formats in this order. Each value is or-ed with a physical address.
page_table_formats:
  # Measured. Writable pages take the more coherent of the two attributes that kbase gives them.
  aarch64-4k:
    root: 0
    attributes: 0x4c8d888d8f88
    read_only: 0x4c3
    writable: 0x743
    no_execute: 0x40000000000000
  # As Linux's panfrost writes them.
  lpae:
    root: 0x7
    attributes: 0x888d88
    read_only: 0x241
    writable: 0x2c1
    no_execute: 0x60000000000000

# A job is a chain of descriptors in memory.
jobs:
  word_size: 8
  words:
    head: {kind: address}
    slot: {kind: slot, usual: COMPUTE_SLOT}
    cores: {kind: cores}
    flags: {kind: flags, usual: USUAL_JOB_FLAGS}
  slots: JS_COUNT
  flushing_flags: 0x3300

sequences:
  # The part of panfrost's start-up that compute jobs need. It leaves the tiler off, and the quirk
  # registers as the reset left them: panfrost's values tune TLS hashing and vertex shading.
  start:
    - {do: reset}
    - {write: JOB_IRQ_MASK, value: JOB_IRQ}
    - {write: MMU_IRQ_MASK, value: MMU_IRQ}
    - {write: L2_PWRON_LO, value: 1}
    - {wait: L2_READY_LO, value: 1}
    - {write: SHADER_PWRON_LO, argument: cores}
    - {wait: SHADER_READY_LO, argument: cores}
    - {do: set-page-table}
  # Measured. A register of the JS block is that of the job's slot.
  job:
    - {save: LATEST_FLUSH}
    - {write: JS0_HEAD_NEXT_LO, word: head}
    - {write: JS0_HEAD_NEXT_HI, word: head, argument: high-word}
    - {write: JS0_AFFINITY_NEXT_LO, word: cores}
    - {write: JS0_AFFINITY_NEXT_HI, value: 0}
    - {write: JS0_CONFIG_NEXT, word: flags}
    - {write: JS0_FLUSH_ID_NEXT, argument: saved}
    - {write: JS0_COMMAND_NEXT, value: JS_COMMAND_START}
    - {interrupt: job}
    - {read: JOB_IRQ_STATUS, word: slot, argument: bit}
    - {write: JOB_IRQ_CLEAR, word: slot, argument: bit}
    - {read: JOB_IRQ_JS_STATE, value: 0}
    - {read: JOB_IRQ_RAWSTAT, value: 0}
    - {do: end-interrupt}
