"""Figures with sliders. The package computes every frame beforehand, and Altair shows one."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
