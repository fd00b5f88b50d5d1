"""The ``statkern`` command: parse the arguments, call one public function and print its result."""
