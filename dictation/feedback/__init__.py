"""What a dictation tells its operator: scores, estimates, marks, alternatives and terms to add."""
