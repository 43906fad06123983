"""Which physical radio sent a burst: training data, models, and enrolment."""
