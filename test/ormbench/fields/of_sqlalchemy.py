"""Prints the attributes of every class that SQLAlchemy maps once the modules in the arguments are imported."""

import importlib
import json
import sys

from sqlalchemy.orm import configure_mappers, mapperlib

for module in sys.argv[1:]:
    importlib.import_module(module)
configure_mappers()
fields: dict[str, list[str]] = {
    mapper.class_.__name__: sorted(name for name in mapper.all_orm_descriptors.keys() if not name.startswith("__"))
    for registry in mapperlib._all_registries()
    for mapper in registry.mappers
}
print(json.dumps(fields))
