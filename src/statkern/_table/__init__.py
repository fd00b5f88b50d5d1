"""Turn any table into score matrices. Mappings, data frames and files all become a `Table`, and share every rule."""
