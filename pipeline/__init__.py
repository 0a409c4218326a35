from .kernel_cache import ensure_writable

ensure_writable()
