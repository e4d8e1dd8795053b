from answers.guards.filters import is_invented
from answers.guards.register import Register


def test_argument_may_restate_a_figure_of_the_question_and_no_other():
    question = "Who bought for more than 4.2 million?"
    assert [is_invented(value, question, Register()) for value in ("4200000", "4300000")] == [False, True]
