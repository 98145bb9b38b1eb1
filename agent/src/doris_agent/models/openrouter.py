"""PydanticAI's OpenRouter model, made cheaper to call."""

from dataclasses import replace
from functools import cached_property

from pydantic_ai import ToolDefinition
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openrouter import OpenRouterModel


class SchemaKeepingModel(OpenRouterModel):
    """Adapts each tool's schema to the model once, not three times for every request."""

    def customize_request_parameters(
        self, model_request_parameters: ModelRequestParameters
    ) -> ModelRequestParameters:
        parameters = model_request_parameters
        without_tools = replace(parameters, function_tools=[], output_tools=[])
        return replace(
            super().customize_request_parameters(without_tools),
            function_tools=[self._adapted(tool) for tool in parameters.function_tools],
            output_tools=[self._adapted(tool) for tool in parameters.output_tools],
        )

    def _adapted(self, tool: ToolDefinition) -> ToolDefinition:
        if tool.name in self._last_by_name:
            original, adapted = self._last_by_name[tool.name]
            if original == tool:
                return adapted
        alone = ModelRequestParameters(function_tools=[tool])
        [adapted] = super().customize_request_parameters(alone).function_tools
        self._last_by_name[tool.name] = (tool, adapted)
        return adapted

    @cached_property
    def _last_by_name(self) -> dict[str, tuple[ToolDefinition, ToolDefinition]]:
        return {}
