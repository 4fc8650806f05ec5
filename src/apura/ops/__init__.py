"""What an operator needs: health checks, evaluations and service levels."""
