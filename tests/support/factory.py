"""Builds git-mode factories from only what differs from a plain copy of `in/` to `out/`."""

import json

BINARY = {"type": "Binary"}
PARQUET = {"type": "Parquet"}
TEXT = {"type": "DelimitedText"}


def merged(defaults, changes):
    """A JSON merge patch: objects merge, and None removes a key."""
    result = dict(defaults)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


def reference(name, kind):
    return {"referenceName": name, "type": f"{kind}Reference"}


def expression(text):
    return {"value": text, "type": "Expression"}


def typed(**types):
    """A translator that keeps each column's name and sets its type."""
    mappings = [
        {
            "source": {"name": name},
            "sink": {"name": name} | (kind if isinstance(kind, dict) else {"type": kind}),
        }
        for name, kind in types.items()
    ]
    return {"type": "TabularTranslator", "mappings": mappings}


def decimal(precision, scale):
    return {"type": "Decimal", "precision": precision, "scale": scale}


def reading(**settings):
    return {"storeSettings": {"type": "FileServerReadSettings", **settings}}


def writing(behavior):
    return {"storeSettings": {"type": "FileServerWriteSettings", "copyBehavior": behavior}}


def log_settings(level="Warning", reliable=False):
    return {
        "enableCopyActivityLog": True,
        "copyActivityLogSettings": {"logLevel": level, "enableReliableLogging": reliable},
        "logLocationSettings": {
            "linkedServiceName": reference("Files", "LinkedService"),
            "path": "logs",
        },
    }


class Factory:
    """The pipeline `Main`, and one linked service, `Files`, on the factory's parent folder."""

    def __init__(self, *activities, parameters=None, variables=None):
        self.service = {"type": "FileServer", "typeProperties": {"host": ".."}}
        self.parameters = parameters or {}
        self.variables = variables or {}
        self.activities = list(activities)
        self.datasets = {}
        self.other_pipelines = {}
        self.other_services = {}
        self.credentials = {}
        self.triggers = {}
        self.flows = {}
        self.concurrency = None
        self.bindings = {}

    def add_pipeline(self, name, *activities, **declarations):
        self.other_pipelines[name] = {"activities": list(activities), **declarations}

    def add_dataset(self, name, changes=TEXT, **arguments):
        """Returns a reference to it. It is in `in/`, and has a parameter for each argument."""
        self._add_dataset(name, "in", changes)
        self.datasets[name]["parameters"] = {key: {"type": "string"} for key in arguments}
        return reference(name, "Dataset") | {"parameters": arguments}

    def add_copy(self, reads=TEXT, writes=TEXT, name="Load", **settings):
        """Returns the activity, whose typeProperties are `settings`.

        `reads` and `writes` are the datasets' typeProperties, with `type` and `structure` among
        them. Text has a header unless they say otherwise.
        """
        source = self._add_dataset(f"{name}Source", "in", reads)
        sink = self._add_dataset(f"{name}Sink", "out", writes)
        ends = {"source": {"type": f"{source}Source"}, "sink": {"type": f"{sink}Sink"}}
        activity = {
            "name": name,
            "type": "Copy",
            "inputs": [reference(f"{name}Source", "Dataset")],
            "outputs": [reference(f"{name}Sink", "Dataset")],
            "typeProperties": merged(ends, settings),
        }
        self.activities.append(activity)
        return activity

    def save(self, folder):
        main = {
            "activities": self.activities,
            "parameters": self.parameters,
            "variables": self.variables,
            "concurrency": self.concurrency,
        }
        resources = {
            "pipeline": {"Main": main} | self.other_pipelines,
            "dataset": self.datasets,
            "linkedService": {"Files": self.service} | self.other_services,
            "credential": self.credentials,
            "trigger": self.triggers,
            "dataflow": self.flows,
        }
        for kind, by_name in resources.items():
            (folder / kind).mkdir(parents=True, exist_ok=True)
            for name, properties in by_name.items():
                text = json.dumps({"name": name, "properties": properties})
                (folder / kind / f"{name}.json").write_text(text)
        if self.bindings:
            (folder / "haul.json").write_text(json.dumps(self.bindings))

    def _add_dataset(self, name, folder, changes):
        defaults = TEXT | {"location": {"type": "FileServerLocation", "folderPath": folder}}
        if changes.get("type", TEXT["type"]) == TEXT["type"]:
            defaults["firstRowAsHeader"] = True
        properties = merged(defaults, changes)
        dataset = {key: properties.pop(key) for key in ("type", "structure") if key in properties}
        self.datasets[name] = dataset | {
            "linkedServiceName": reference("Files", "LinkedService"),
            "typeProperties": properties,
        }
        return dataset["type"]


def at(folder=None, file=None):
    """The part of a dataset that says where it is."""
    place = {"folderPath": folder, "fileName": file}
    return {"location": {key: value for key, value in place.items() if value is not None}}
