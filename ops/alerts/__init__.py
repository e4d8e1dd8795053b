from ops.alerts.kept import send_kept_alerts

__all__ = ["send_kept_alerts"]
