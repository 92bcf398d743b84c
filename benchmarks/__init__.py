"""Side-by-side timings. Run each with `python -m`, on a machine that is otherwise idle."""
