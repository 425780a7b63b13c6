import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep results out of the user's cache. Toolchains stay where they were installed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAYERS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
