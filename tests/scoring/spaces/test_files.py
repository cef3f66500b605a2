import shutil

import h5py
import numpy as np
import pytest
from scorehook.scoring.errors import InputError
from scorehook.scoring.reference import Reference
from scorehook.scoring.similarity import Comparison, measure
from scorehook.scoring.spaces import Space
from scorehook.scoring.spaces.files import PARTS
from scorehook.scoring.spaces.space import SHIPPED
from support.spaces import tiny_space


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    tiny_space(folder, "brick wall house paint painted\n" * 3 + "cat dog\n")
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "space")


def scores(space):
    found = (
        measure(space, ["wall", "cat"], [Comparison(space, ["brick"])])[0],
        Reference(space, "house", "brick").measure(["wall"]),
    )
    return [values.tolist() for columns in found for values in columns.values()]


def test_the_shipped_space_knows_50000_words_in_300_factors():
    space = Space.open()
    assert space.lsa.vectors.shape == (len(space.pmi), 300) == (50_000, 300)
    assert all(len(space.vocabulary.terms(word)) == 1 for word in ("abscond", "absquatulate", "ameliorate"))
    assert all(file.stat().st_size < 50e6 for file in SHIPPED.iterdir())


@pytest.mark.parametrize(
    ("form", "lemma"),
    [("children", "child"), ("cutting", "cut"), ("absconding", "abscond"), ("pants", "pants"), ("bored", "bored")],
)
def test_the_shipped_space_reads_a_form_as_its_lemma(form, lemma):
    vocabulary = Space.open().vocabulary
    assert vocabulary.spelling(vocabulary.term(form)) == lemma


def test_a_long_word_does_not_match_its_beginning(tmp_path):
    vocabulary = tiny_space(tmp_path, f"{'a' * 20} brick").vocabulary
    assert vocabulary.term("a" * 20) is not None
    assert vocabulary.term("a" * 21) is None


def test_arrays_are_read_only_views_of_the_files(original):
    space = Space.open(original)
    for array in (space.pmi.postings, space.lsa.vectors, space.idf):
        assert not array.flags.owndata and not array.flags.writeable and array.flags.aligned


def test_a_missing_folder_or_file_is_named(folder):
    with pytest.raises(InputError, match="nowhere is not a folder with a space"):
        Space.open(folder / "nowhere")
    (folder / "lsa.h5").unlink()
    with pytest.raises(InputError, match=r"no lsa\.h5"):
        Space.open(folder)


@pytest.mark.parametrize("change", [lambda _: b"", lambda _: b"version https://git-lfs", lambda whole: whole[:-9]])
def test_a_cut_or_unrelated_file_is_refused(folder, change):
    (folder / "pmi.h5").write_bytes(change((folder / "pmi.h5").read_bytes()))
    with pytest.raises(InputError, match=r"pmi\.h5 is damaged or is not part of a space"):
        Space.open(folder)


def test_another_programs_hdf5_is_refused(folder):
    with h5py.File(folder / "lsa.h5", "w") as file:
        file["vectors"] = np.ones((6, 3))
    with pytest.raises(InputError, match=r"lsa\.h5 .* format"):
        Space.open(folder)


def test_files_of_two_spaces_are_refused(folder, tmp_path):
    tiny_space(tmp_path / "other")
    shutil.copy(tmp_path / "other" / "lsa.h5", folder)
    with pytest.raises(InputError, match="different spaces"):
        Space.open(folder)


@pytest.mark.parametrize("part", PARTS)
def test_a_changed_byte_never_changes_a_score(original, folder, part):
    right, whole, refused = scores(Space.open(original)), (original / f"{part}.h5").read_bytes(), 0
    for place in [*range(0, len(whole), 97), len(whole) - 1]:
        (folder / "new").write_bytes(whole[:place] + bytes([whole[place] ^ 0x10]) + whole[place + 1 :])
        (folder / "new").replace(folder / f"{part}.h5")
        try:
            assert scores(Space.open(folder)) == right
        except InputError as error:
            assert f"{part}.h5 is damaged" in str(error)
            refused += 1
    assert refused


def test_a_space_in_use_survives_its_rebuilding(folder, original):
    space = Space.open(folder)
    assert tiny_space(folder).fingerprint != space.fingerprint
    assert scores(space) == scores(Space.open(original))
