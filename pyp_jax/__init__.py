"""Models of how people inflect new words.

The public names are listed in `__init__.pyi` and imported on first use, so importing the package
is instant and changes no setting.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
