"""Whatever a file holds, a reader gives a result or an `InputError`, and models can use the result."""

import gzip
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyp_jax as pj
from pyp_jax.runtime.cache import read_arrays, write_arrays
from pyp_jax.sweeps.spec import Spec

ODD = [
    *"\t\n\r,;|\"' /~.:ːˈ*#-+=?%eE0129\0\x1b\ufeff\u0301\u0361\u2028²٣𝒳ж",
    *(
        "\n\n",
        "1e999",
        "-1",
        "NA",
        "nan",
        "1,5",
        "1.000",
        "count",
        "class",
        "cell",
        "N;PL",
        "end",
        "[",
        "]",
        "true",
    ),
]
SAMPLES = {
    "lexicon.csv": "base,form,count,class\nwɔk,wɔkt,4,r\ntɔk,tɔkt,2,r\nsɪŋ,sæŋ,3,i\nɹɪŋ,ɹæŋ,1,i\n",
    "lexicon.tsv": "k a\tk a t\tV;PST\t2\np a\tp a t\tV;PST\t1\np a\tp i\tV;PL\t1\n",
    "wugs.csv": "wug,form,gender\nblɔk,blɔkt,m\nsplɪŋ,,f\n",
    "ratings.csv": "wug,form,rating,participant\nblɔk,blɔkt,7,a\nblɔk,bluk,1,a\nzɪŋ,zæŋ,4,b\n",
    "counts.csv": "wug;form;count\nblɔk;blɔkt;7\nblɔk;*;1\nzɪŋ;zæŋ;4\n",
    "features.csv": "segment,syl,high\np,-,0\nt,-,1\na,+,2\n",
    "features.fea": "ASCII Seg. syllabic\n\t\tsyl\n112 p 0\n116 t 0\n97 a 1\n",
    "task.in": "Input forms:\npa pat 3\nta tat 2\nTest forms:\nap\nIllicit sequences:\ntt\nend\n",
    "spec.toml": 'model = "mgl"\nlexicon = "pairs.csv"\nwugs = ["ta"]\n[grid]\nseed = [0, 1]\ntokens = [5]\n',
}


@st.composite
def damaged(draw, text, pieces):
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        text = (
            text[:start]
            + draw(pieces)
            + text[start + draw(st.sampled_from([0, 0, 1, 2, 5, 999])) :]
        )
    return text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    (folder / "pairs.csv").write_text("base,form\npa,pat\nta,tat\n")
    return folder


@pytest.fixture(scope="module")
def model(verbs):
    return pj.Ending().fit(pj.read_lexicon(verbs))


def use(path, model):
    if path.name.startswith(("lexicon", "task")):
        lexicon = pj.read_lexicon(path)
        for name in ("mgl", "ending"):
            pj.learner(name).fit(lexicon).predict(lexicon.labels[0][0])
    elif path.stem == "features":
        pj.MinimalGeneralization().fit(
            pj.read_lexicon(path.with_name("pairs.csv"), features=path)
        ).rules()
    elif path.stem == "wugs":
        model.predict(path)
    elif path.stem == "spec":
        Spec.read(path).runs()
    else:
        pj.evaluate(model, path, replicates=5)


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_damaged_text(name, folder, model, data):
    text = data.draw(damaged(SAMPLES[name], st.sampled_from(["", *ODD])))
    (folder / name).write_bytes(text.encode())
    with suppress(pj.InputError):
        use(folder / name, model)


@pytest.fixture(scope="module")
def binaries(folder, model):
    pj.write_table(model.lexicon.to_frame(), folder / "whole.xlsx")
    write_arrays(folder / "whole.npz", {"counts": model.lexicon.content_order()})
    return {
        "lexicon.xlsx": (folder / "whole.xlsx").read_bytes(),
        "lexicon.csv.gz": gzip.compress(SAMPLES["lexicon.csv"].encode(), mtime=0),
        "model.nc": (Path(__file__).parent / "fixtures/version-1/ending.nc").read_bytes(),
        "stage.npz": (folder / "whole.npz").read_bytes(),
    }


@pytest.mark.parametrize("name", ["lexicon.xlsx", "lexicon.csv.gz", "model.nc", "stage.npz"])
@given(at=st.floats(0, 1, exclude_max=True), flips=st.integers(1, 255))
def test_damaged_bytes_are_refused_or_make_no_difference(name, folder, binaries, at, flips):
    read = {
        "model.nc": lambda path: pj.load(path).lexicon,
        "stage.npz": lambda path: repr(read_arrays(path)),
    }.get(name, pj.read_lexicon)
    contents = bytearray(binaries[name])
    (folder / name).write_bytes(contents)
    whole = read(folder / name)
    contents[int(at * len(contents))] ^= flips
    (folder / name).write_bytes(contents)
    with suppress(pj.InputError):
        assert read(folder / name) in (whole, "None")
