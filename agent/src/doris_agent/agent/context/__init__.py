"""What each run is told of this turn, as fenced data of a bounded size. It changes nothing."""
