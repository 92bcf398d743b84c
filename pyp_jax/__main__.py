"""`python -m pyp_jax` is the `pyp-jax` command."""

from pyp_jax.cli.main import main

if __name__ == "__main__":
    main()
