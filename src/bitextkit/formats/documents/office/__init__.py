"""Documents of office programs, which are zip files of XML."""
