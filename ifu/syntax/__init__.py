"""What ifu knows about languages: guards, views, imports and symbols."""
