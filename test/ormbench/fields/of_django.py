"""Prints the fields of every model, as Django knows them. Run it in the application, with DJANGO_SETTINGS_MODULE set."""

import json

import django
from django.apps import apps

django.setup()
fields: dict[str, list[str]] = {
    model._meta.label: sorted({name for f in model._meta.get_fields() for name in (f.name, getattr(f, "attname", f.name))})
    for model in apps.get_models()
}
print(json.dumps(fields))
