"""What users do with stored corpora."""
