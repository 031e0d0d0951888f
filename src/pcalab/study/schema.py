"""The config's JSON Schema, for editors, and its reference table, for the docs."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue, models_json_schema
from pydantic_core import core_schema

from pcalab.kinds import KINDS
from pcalab.study.config import StudyConfig


class _AsWritten(GenerateJsonSchema):
    """Adds the short forms that the models' validators accept."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        full = super().model_schema(schema)
        full.pop("description", None)
        words = getattr(schema["cls"], "short_schema", None)
        return {"anyOf": [words, full]} if words else full

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"anyOf": [self.generate_inner(choice) for choice in schema["choices"].values()]}

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        """Pydantic leaves a bound under its own name where it follows a validator."""
        names = {
            "ge": "minimum",
            "le": "maximum",
            "gt": "exclusiveMinimum",
            "lt": "exclusiveMaximum",
        }
        return {names.get(key, key): value for key, value in super().generate_inner(schema).items()}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        """A key without a value is an error."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def json_schema() -> dict[str, Any]:
    models: list[type[BaseModel]] = [StudyConfig, *KINDS.values()]
    _, whole = models_json_schema(
        [(model, "validation") for model in models], schema_generator=_AsWritten
    )
    definitions, branches = whole["$defs"], []
    for kind, model in KINDS.items():
        definitions[model.__name__]["properties"]["kind"] = {"const": kind}
        branches.append(
            {
                "if": {"properties": {"kind": {"const": kind}}},
                "then": {"$ref": f"#/$defs/{model.__name__}"},
            }
        )
    study = definitions.pop("StudyConfig")
    experiment = {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": list(KINDS)}},
        "allOf": branches,
    }
    study["properties"]["experiments"]["additionalProperties"] = experiment
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        **study,
        "title": "A pcalab study",
        "$defs": definitions,
    }


def reference() -> str:
    """Markdown: each key once, under the kinds that take it."""
    groups: dict[tuple[str, ...], dict[str, str]] = {(): _described(StudyConfig)}
    described = {kind: _described(model) for kind, model in KINDS.items()}
    for key, meaning in dict.fromkeys(pair for keys in described.values() for pair in keys.items()):
        takers = tuple(kind for kind, keys in described.items() if keys.get(key) == meaning)
        groups.setdefault(takers, {})[key] = meaning
    lines = []
    for kinds, keys in groups.items():
        heading = (
            "Every experiment"
            if len(kinds) == len(KINDS)
            else ", ".join(kinds) or "The top of the file"
        )
        lines += [f"### {heading}", "", "| Key | Meaning |", "|---|---|"]
        lines += [*(f"| `{key}` | {meaning} |" for key, meaning in keys.items()), ""]
    return "\n".join(lines)


def _described(model: type[BaseModel]) -> dict[str, str]:
    described = {}
    for key, field in model.model_fields.items():
        default = field.default
        if isinstance(default, list):
            default = default[0] if len(default) == 1 else None
        shown = not field.is_required() and default not in (None, {})
        described[key] = f"{field.description}" + (
            f"; default `{str(default).lower() if isinstance(default, bool) else default}`"
            if shown
            else ""
        )
    return described


if __name__ == "__main__":
    print(reference())
