version: 1
gpus: [mali-g52, v3d-4.2]
keys: [../signed-v1/echo.pub]
containers_only: true
relocatable_only: true
max_file_size: 2K
max_gpu_mem: 36K
max_time_ms: 1000
max_jobs: 1
max_bytes_moved: 128
deny_registers: [TILER_PWRON_LO]
strict: true
rules: {job-invalid: off}
