"""What a dictation tells its operator: scores, the operator's pace, and terms to add."""
