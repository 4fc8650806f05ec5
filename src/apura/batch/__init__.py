"""Many articles under many profiles, each still through the runtime's one state machine."""
