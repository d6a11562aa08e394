"""The functions that `amdgpu_isel` itself offers."""
