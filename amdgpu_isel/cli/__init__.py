"""The `amdgpu-llc` and `amdgpu-isel` commands."""
