"""List prices, for the calls whose cost a host does not tell us."""

from decimal import Decimal

from pydantic_ai import ModelResponse, RequestUsage


def list_price(model: str, input_tokens: int, output_tokens: int = 0) -> Decimal:
    """Prices tokens of a `maker/model` by PydanticAI's list. A model that is not on it costs 0."""
    maker, _, name = model.partition("/")
    usage = RequestUsage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        price = ModelResponse([], usage=usage, model_name=name, provider_name=maker).cost()
    except (LookupError, ValueError):
        return Decimal(0)
    return price.total_price
