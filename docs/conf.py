"""Sphinx's settings. Build the manual with: sphinx-build -W docs build/manual."""

from pyp_jax import __version__

project, release, author = "pyp-jax", __version__, "The pyp-jax authors"
copyright = f"2027, {author}"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme, html_title = "furo", f"pyp-jax {release}"
myst_enable_extensions, myst_heading_anchors = ["dollarmath"], 3
default_role, smartquotes = "code", False
add_module_names, autodoc_member_order, autodoc_typehints = False, "bysource", "none"
napoleon_use_ivar = True
