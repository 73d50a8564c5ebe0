"""What teachers have added, and what learners have done. None of it touches decisions or gold."""
