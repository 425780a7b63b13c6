import pytest

from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.programs.model import read_model
from layers.programs.preprocessing import preprocess
from layers.toolchains import Tool, find_c_compiler


@pytest.fixture
def read_source(tmp_path):
    def read_text(text, name="case.c", flags=(), sources=()):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        others = tuple(tmp_path / other for other in sources)
        program = Program(name, path, LANGUAGE_BY_SUFFIX[path.suffix], flags, others)
        return preprocess(program, Tool((*find_c_compiler().argv, "-fopenmp")), 60)

    return read_text


@pytest.fixture
def read(read_source):
    return lambda *arguments, **options: read_model(read_source(*arguments, **options))
