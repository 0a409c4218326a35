from .kernel_cache import choose_folder

choose_folder()
