/** GPU zones are drawn as zones, with flows from their submitters. This adds what only they have. */
import { formatDuration, formatTime } from '../../base/format';
import type { Kind } from '../../plugin/kind';
import { useQuery } from '../../widgets/queries';

export const gpu: Kind = {
  useZoneFacts(zone) {
    const query = zone?.site.gpu
      ? { track: zone.track, site: zone.site.id, begin: zone.begin, end: zone.end }
      : null;
    const { data, current } = useQuery('zone/gpu', query);
    if (!query || !current || data?.submitted_ns === undefined) return [];
    return [
      ['Submitted', formatTime(data.submitted_ns)],
      ['Delay', formatDuration(data.delay_ns ?? 0)],
      ['Clock error', `±${formatDuration(data.error_ns ?? 0)}`],
    ];
  },
};
