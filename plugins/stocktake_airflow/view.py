"""The view inside Airflow's UI, where a user's rights to a site are their rights to its DAG."""

from collections import defaultdict
from collections.abc import Collection
from urllib.parse import quote

from airflow.api.common.trigger_dag import trigger_dag
from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.base_auth_manager import ResourceMethod
from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import GetUserDep, requires_access_dag
from airflow.configuration import conf
from airflow.exceptions import DagNotFound
from airflow.models import DagModel
from airflow.utils.types import DagRunTriggeredByType
from fastapi import Request

from stocktake.catalog.runs import Run
from stocktake.errors import InputError
from stocktake.pipeline.runner import run_to_accept
from stocktake.report.view.app import create_app
from stocktake.report.view.viewer import Viewer
from stocktake_airflow.jobs import airflow_store
from stocktake_airflow.names import site_dag_id
from stocktake_airflow.plugin import ui_root


class AirflowViewer(Viewer):
    # A plugin's application is open to all unless it asks for the login itself, which `user` does.
    def __init__(self, request: Request, user: GetUserDep) -> None:
        super().__init__(airflow_store())
        self._request, self._user = request, user
        self.name = str(user.get_id())
        self.secret = conf.get_mandatory_value("api", "secret_key").encode()

    def readable(self, sites: Collection[str]) -> set[str]:
        return self._authorized(sites, "GET")

    def editable(self, sites: Collection[str]) -> set[str]:
        return self._authorized(sites, "PUT")

    def link_to(self, run: Run) -> str | None:
        # Runs that were recorded with no such detail are known by Airflow's form of id.
        if run.details.get("in_airflow", "__" in run.run_id):
            return f"{ui_root()}/dags/{site_dag_id(run.site)}/runs/{quote(run.run_id, safe='')}"
        return None

    def accept_change(self, site: str) -> bool:
        """Trigger the site's DAG, so that the work is done by a worker and downstream DAGs hear of it."""
        dag_id = site_dag_id(site)
        requires_access_dag("POST", DagAccessEntity.RUN, dag_id)(self._request, self._user)
        run_to_accept(self.store, site)
        try:
            trigger_dag(
                dag_id,
                triggered_by=DagRunTriggeredByType.UI,
                triggering_user_name=self._user.get_name(),
                conf={"accept": True},
                replace_microseconds=False,
            )
        except DagNotFound:
            raise InputError(f"{site} has no DAG here; run `stocktake accept {site}`") from None
        return False

    def _authorized(self, sites: Collection[str], method: ResourceMethod) -> set[str]:
        names = {site_dag_id(site): site for site in sites}
        teams = DagModel.get_dag_id_to_team_name_mapping(list(names))
        by_team: dict[str | None, set[str]] = defaultdict(set)
        for dag_id in names:
            by_team[teams.get(dag_id)].add(dag_id)
        manager = get_auth_manager()
        return {
            names[dag_id]
            for team, ids in by_team.items()
            for dag_id in manager.filter_authorized_dag_ids(dag_ids=ids, user=self._user, method=method, team_name=team)
        }


app = create_app(AirflowViewer)
