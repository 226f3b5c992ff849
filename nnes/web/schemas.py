"""The bodies of the API's requests and replies, from which its OpenAPI description is made."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

MOST_CASES = 10_000
MOST_FACTS = 5_000
LONGEST_FACT = 5_000  # characters

Words = Annotated[str, Field(max_length=LONGEST_FACT)]
Fact = int | Annotated[float, Field(allow_inf_nan=False)] | Words | bool | list[Words] | None
Facts = Annotated[
    dict[str, Fact],
    Field(max_length=MOST_FACTS, description='By attribute. null is unknown, and "" is blank.'),
]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class AskRequest(Request):
    facts: Facts
    explain: bool = Field(False, description="Add the reasons.")


class ConsultRequest(Request):
    facts: Facts = Field({}, description="Every reply so far, in the order asked. null is a fact that is unknown.")


class PredictRequest(Request):
    cases: list[Facts] = Field(max_length=MOST_CASES)


class ForecastRequest(Request):
    readings: list[Facts] = Field([], max_length=MOST_CASES, description="The latest rows of the series.")


class Reply(BaseModel):
    model_config = ConfigDict(extra="allow")


class Prediction(Reply):
    """With several targets, the fields that describe an answer are objects, keyed by target."""

    expert: str
    version: int
    value: str | float | dict[str, Any] | None = Field(description="A class, or a number in the target's units.")
    confidence: float | dict[str, Any] | None = Field(description="For a class.")
    probabilities: dict[str, Any] | None = Field(description="By class, likeliest first.")
    interval: list[float] | dict[str, Any] | None = Field(description="For a number: its 90% interval.")
    meaning: str | dict[str, Any] | None = Field(description="Of the class, in the recipe's words.")
    advice: str | dict[str, Any] | None
    provided_that: str | dict[str, Any] | None = Field(description="What must hold, while a certain rule is open.")
    no_answer: str | dict[str, Any] | None = Field(description="Why the rules give none. `value` is then null.")
    unfamiliar: bool = Field(description="Whether the case looks like nothing that was learned.")
    unknown: list[str] = Field(description="The attributes that were averaged over.")
    notes: list[str]


class Answer(Prediction):
    most_helpful: str | None = Field(description="The unknown attribute that would tell most.")


class Question(Reply):
    attribute: str = Field(description="The key under which to send the reply.")
    text: str
    kind: str = Field(description="number, category, text, date, or list, whose reply is any number of the choices.")
    unit: str
    choices: list[str]
    meanings: dict[str, str] = Field(description="Of some of the choices.")
    range: list[float] | None = Field(description="Of a number, as learned.")
    blank: bool = Field(description='Whether "" is a reply.')


class ConsultReply(Reply):
    question: Question | None = Field(description="null once the answer has settled.")
    answer: Answer


class Forecast(Reply):
    value: float
    interval: list[float]
    notes: list[str]


class PredictReply(Reply):
    answers: list[Prediction] | list[Forecast]


class Refusal(Reply):
    error: str = Field(description="What is wrong, and how to put it right.")
