"""An auth manager with rights for each DAG, as FAB's and Keycloak's have: a viewer may read only one."""

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager

READABLE = "stocktake_own"


class OneDagAuthManager(SimpleAuthManager):
    def is_authorized_dag(self, *, method, user, access_entity=None, details=None):
        if user.get_name() == "analyst" and details and details.id not in {None, READABLE}:
            return False
        return super().is_authorized_dag(method=method, user=user, access_entity=access_entity, details=details)
