import { SiteSearch } from '../panels/SiteSearch';
import { findSite } from '../state/actions';
import { closeDialog } from '../state/dialog';

export function SearchDialog() {
  return <SiteSearch title="Find zone" runTimeNames onChoose={findSite} onClose={closeDialog} />;
}
