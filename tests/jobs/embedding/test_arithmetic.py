import pytest

from jobs.embedding.arithmetic import REFERENCE, Arithmetic, Trial, fastest_faithful
from schemas.errors import SetupError

BF16, INT8 = Arithmetic("float", "bf16"), Arithmetic("int8 products", "bf16")
FLOATS = [Trial(REFERENCE, 3.0, 1.0, 1.0), Trial(BF16, 2.0, 0.9999, 0.9999)]


@pytest.mark.parametrize(
    ("int8", "precision", "chosen"),
    [
        ((1.0, 0.9994, 0.998), "auto", INT8),
        ((1.0, 0.9994, 0.998), "float", BF16),
        ((2.5, 0.9994, 0.998), "auto", BF16),
        ((2.5, 0.9994, 0.998), "int8", INT8),
        ((1.0, 0.9980, 0.998), "auto", BF16),
        ((1.0, 0.9994, 0.980), "auto", BF16),
        ((1.0, 0.9994, 0.998, False), "auto", BF16),
    ],
)
def test_the_fastest_faithful_arithmetic_of_the_precision_is_chosen(int8, precision, chosen):
    assert fastest_faithful([*FLOATS, Trial(INT8, *int8)], precision) == chosen


def test_an_unfaithful_int8_is_refused_even_when_asked_for():
    with pytest.raises(SetupError, match="embedding_precision"):
        fastest_faithful([*FLOATS, Trial(INT8, 1.0, 0.9, 0.5)], "int8")
