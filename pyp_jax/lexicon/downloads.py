"""The files of the named data sets, which cannot be shipped and so are fetched on first use."""

import os
from pathlib import Path
from typing import NamedTuple

from pyp_jax.runtime.cache import cache_folder
from pyp_jax.runtime.errors import InputError
from pyp_jax.runtime.progress import log

HOST = "https://raw.githubusercontent.com"
_MINGEN = "colincwilson/mingen/2c97f989cb1429839a62b4d2734a29afefb46c78"
_TASK_2021 = "sigmorphon/2021Task0/a8b31713b838bdb32a9bd84a866ee7d330a0badb/part2"
_TASK_2022 = "sigmorphon/2022InflectionST/e96ceb622317930741913ecf3c31604a00aa44a6/part2"
_TASK_2023 = "sigmorphon/2023InflectionST/e7f1b325b76b41e9ead998e449b17ec1cf536a9c/part3"
_REALITY_CHECK = "jkodner05/ACL2023_RealityCheck/c70b84d0c42c0b9ec1e63d0da33029e29d4a316a"
_GERMAN_WUGS = "kmccurdy/german-wug-data/24115e5052ba9c9121616267f7cc28b0bf5dd85a"
_ZODIAC = "doranchak/zodiac-killer-ciphers/64e8da01dec711d432cc0129dcd6e8a2bf72cf88"


class Pin(NamedTuple):
    """A folder in a repository at one commit, and the SHA-256 of a file in it."""

    folder: str
    sha256: str


FILES = {
    "albright-hayes-2003/CELEXFull_ipa.tsv": Pin(
        f"{_MINGEN}/albrighthayes2003",
        "3d0300b757578800fa056f2b7757e615b437b29df555d82948050b1137ebef75",
    ),
    "albright-hayes-2003/Wug_ipa.tsv": Pin(
        f"{_MINGEN}/albrighthayes2003",
        "d6585d97c02e854a02d3049a44b54e1692e6a38702d22609ba23ffa8fcb2becf",
    ),
    "sigmorphon-2021/eng.judgements.dev": Pin(
        _TASK_2021, "caea66d443509de83d81cbb53411414b58089b045146e0f08699414656ea0a7f"
    ),
    "sigmorphon-2021/eng.judgements.individual.dev": Pin(
        _TASK_2021, "b5cd3a3a1d28b2c35395d93e248192636c3eaec67b543e7d03c860a8b046b44a"
    ),
    "sigmorphon-2021/deu.judgements.dev": Pin(
        _TASK_2021, "363a090a5753919f1febbbc84c973d00d73381c1bf217a6d1b91a7c7f48ecf3e"
    ),
    "sigmorphon-2021/deu.judgements.individual.dev": Pin(
        _TASK_2021, "a23d5200c843a55373bc9befd7b361392f6f8f41c544652c72f03e4cd14878b3"
    ),
    "sigmorphon-2021/nld.judgements.dev": Pin(
        _TASK_2021, "fc365d44b142c811509710beac57c30a31294a48c5bab96ab240d8430aed51d2"
    ),
    "sigmorphon-2021/nld.judgements.individual.dev": Pin(
        _TASK_2021, "341e05c1ae7a8b80ce74282468addc6ce85736f778aa08ea247aacfe69302a23"
    ),
    "sigmorphon-2021/eng_dat_train.tsv": Pin(
        f"{_MINGEN}/data", "d45dc74ac16b904f4ed21499cb22a1c86c104eec5704f908a0c671b5e003a878"
    ),
    "sigmorphon-2021/deu_dat_train.tsv": Pin(
        f"{_MINGEN}/data", "8f5c771c3d29b9629542f8ac4eae32663f47a47b6fd4f0043f16900223b0a876"
    ),
    "sigmorphon-2021/nld_dat_train.tsv": Pin(
        f"{_MINGEN}/data", "dd4ce61c0b32326aa7a155771a5f8a6894eb1762e43979218530f2da282f2225"
    ),
    "english-tagged-frequencies/all.num.o5": Pin(
        f"{_ZODIAC}/docs/dictionaries",
        "5b6d590086e3eaefac4bd60612801d459f5d7f9a959bc8bc9ed077950bea869f",
    ),
    "childes-english/en_freq.txt": Pin(
        f"{_REALITY_CHECK}/data/freq_lists",
        "243fb7c8d07a85e1c2c0b9a4812c39027dca2c3a0d914e04c8fac45de7479615",
    ),
    "german-plurals/study1_data.csv": Pin(
        f"{_GERMAN_WUGS}/study1_data",
        "74c6b1b16f6fbbe233bb95a20c47de253f30f6741278cb4421e997b46bd5b17e",
    ),
    "german-plurals/deu_600.train": Pin(
        _TASK_2022, "87be77c27c3c5dd3f43f375c69d30be10ccddec4aca194a5b01e630979ad10bd"
    ),
    "german-plurals/deu.dev": Pin(
        _TASK_2022, "60ec7bce882c8f60fcf617e807f2c2278b9aca1e79f81a36cc4b502cc8394578"
    ),
    "german-plurals/deu.gold": Pin(
        _TASK_2022, "79a9fa40723b40e561c0b737c3c35383ba77f41e3c62dfc5f04a0583642da7cb"
    ),
    "polish-nouns/pol.trn": Pin(
        _TASK_2023, "7477b012eefe3fbf7c3e1978213ffa7e1bf82037fe9f7dab38ccd7b783ddd3ae"
    ),
    "polish-nouns/pol.tst": Pin(
        _TASK_2023, "ecc498ea9cd7c1c7164eb4d425bf2a8d8899053eb2c9af81e85fe3fe40315ec9"
    ),
}


def fetch(name: str) -> Path:
    """A file from the folder `PYP_JAX_DATA`, where it may be gzipped, or else downloaded."""
    if folder := os.environ.get("PYP_JAX_DATA"):
        for path in (Path(folder, name), Path(folder, f"{name}.gz")):
            if path.is_file():
                return path
    import pooch

    target = cache_folder() / "data" / name
    url = f"{HOST}/{FILES[name].folder}/{target.name}"
    pooch.get_logger().setLevel("WARNING")
    if not target.exists():
        log.info("Downloading %s ...", url)
    try:
        return Path(pooch.retrieve(url, FILES[name].sha256, target.name, target.parent))
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if isinstance(error, ValueError) else type(error).__name__
        raise InputError(
            f"Could not download {url} ({cause}). Save it as {name} in a folder, and set "
            "PYP_JAX_DATA to that folder."
        ) from None
