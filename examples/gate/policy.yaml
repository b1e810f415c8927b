# What a container must meet to ship; see gr-policy(5). Add `keys` to require a signature.
version: 1
gpus: [mali-g52]
containers_only: true
max_file_size: 1M
max_gpu_mem: 64M
max_time_ms: 60000
strict: true
