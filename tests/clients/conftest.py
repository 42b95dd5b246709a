import pytest

from service import MODELS, Model


@pytest.fixture(scope="session", params=MODELS)
def model(request):
    return Model.fit(MODELS[request.param])
