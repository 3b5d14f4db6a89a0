"""The Python API and the pytest plugin. Users import their names from `apitest` itself."""
