// The queries of Tracy's zones in command buffers, for Vulkan and Direct3D 12. It follows Lapse's
// header for the API.
//
// These macros never hear of a submission. So a zone is announced when it is recorded, and counts
// once. It has a pair of queries in a ring, with three counts that go round:
//
//     tail <= the pairs that await timestamps < head <= those that are free < ready
//
// Pairs are reset behind the tail. That reset may never be submitted, or an old command buffer may
// run again, so a pair is ready only once it has been seen empty. If it is not, it sits out a lap.
#ifndef LAPSE_TRACY_GPU_QUERIES_HPP
#define LAPSE_TRACY_GPU_QUERIES_HPP

#include "gpu.hpp"

namespace tracy {
namespace detail {

struct GpuPair {
    struct {
        uint64_t ticks, is_available;
    } begin, end;
};

// Any thread may begin and end zones, while one collects.
class GpuQueries : public GpuQueue {
public:
    enum : uint32_t {
        kMostPairs = 32768,
        kNone = UINT32_MAX
    };

    // What a zone keeps from its begin to its end.
    struct Zone {
        uint32_t query; // of the begin; the end has the next
        lapse_gpu_zone outer;
    };

    Zone Begin(lapse_site *site) {
        lapse_tracy_gpu_thread *thread = lapse_tracy_own_gpu_thread();
        Zone zone = {kNone, thread->innermost_zone};
        const lapse_gpu_zone inner = lapse_gpu_submit(m_queue, site, nullptr, zone.outer);
        thread->innermost_zone = inner;
        if (LAPSE_GPU_IS_RECORDED(inner) && (zone.query = Take(inner)) == kNone)
            lapse_gpu_lose(inner);
        return zone;
    }

    static void End(const Zone &zone) { lapse_tracy_own_gpu_thread()->innermost_zone = zone.outer; }

protected:
    // A power of two. All are reset.
    void Start(lapse_id queue, uint32_t pairs) {
        m_queue = queue;
        m_pairs = pairs;
        m_ready.store(pairs, std::memory_order_relaxed);
    }

    // `read(first, count, pairs)` is false if the device is lost; `reset(first, count)`. Both count
    // in pairs.
    template <typename Read, typename Reset>
    void CollectWith(Read read, Reset reset) {
        if (m_is_lost)
            return;
        const uint32_t head = m_head.load(std::memory_order_relaxed);
        m_is_lost = !Prepare(head, read) || !Settle(head, read);
        if (m_is_lost) {
            m_ready.store(m_head.load(std::memory_order_relaxed), std::memory_order_relaxed);
            lapse_detail_gpu_warn_of_loss(m_queue);
            return;
        }
        while (uint32_t count = Run(m_tail, head)) {
            uint32_t settled = 0;
            while (settled < count &&
                   Slot(m_tail + settled).load(std::memory_order_relaxed) == kSettled)
                settled++;
            if (!settled)
                break;
            reset(m_tail % m_pairs, settled);
            m_tail += settled;
        }
        GiveUpOnTheOldest(head);
    }

    void GiveUpUntil(uint32_t until) {
        for (uint32_t at = m_tail; static_cast<int32_t>(until - at) > 0; at++)
            lapse_gpu_lose(Slot(at).exchange(kSettled, std::memory_order_relaxed));
    }

    bool IsLost() const { return m_is_lost; }
    uint32_t Head() const { return m_head.load(std::memory_order_relaxed); }

private:
    // A slot is one of these, or its zone.
    enum : uint64_t {
        kFree,
        kSettled
    };
    enum : uint32_t {
        kRun = 128
    };

    std::atomic<uint64_t> &Slot(uint32_t count) { return m_slots[count & (m_pairs - 1)]; }

    uint32_t Run(uint32_t from, uint32_t until) const {
        const uint32_t most = kRun - from % kRun;
        return until - from < most ? until - from : most;
    }

    uint32_t Take(lapse_gpu_zone zone) {
        uint32_t head = Head();
        // Pairs with the release in Prepare.
        while (static_cast<int32_t>(m_ready.load(std::memory_order_acquire) - head) > 0) {
            if (!m_head.compare_exchange_weak(head, head + 1, std::memory_order_relaxed))
                continue;
            if (Slot(head).load(std::memory_order_relaxed) == kFree) {
                Slot(head).store(zone, std::memory_order_relaxed);
                return 2 * (head & (m_pairs - 1));
            }
            head++;
        }
        return kNone;
    }

    // Only half a lap ahead, which gives the resets time to run.
    template <typename Read>
    bool Prepare(uint32_t head, Read read) {
        const uint32_t most = head - m_tail < m_pairs / 2 ? head + m_pairs / 2 : m_tail + m_pairs;
        uint32_t ready = m_ready.load(std::memory_order_relaxed);
        for (; static_cast<int32_t>(most - ready) >= static_cast<int32_t>(kRun); ready += kRun) {
            GpuPair pairs[kRun] = {};
            if (!read(ready % m_pairs, kRun, pairs))
                return false;
            for (uint32_t i = 0; i < kRun; i++) {
                const bool is_stale = pairs[i].begin.is_available || pairs[i].end.is_available;
                Slot(ready + i).store(is_stale ? kSettled : kFree, std::memory_order_relaxed);
            }
        }
        m_ready.store(ready, std::memory_order_release); // pairs with the acquire in Take
        return true;
    }

    template <typename Read>
    bool Settle(uint32_t head, Read read) {
        for (uint32_t at = m_tail, count; (count = Run(at, head)) != 0; at += count) {
            GpuPair pairs[kRun];
            memset(pairs, 0, count * sizeof *pairs);
            if (!read(at % m_pairs, count, pairs))
                return false;
            lapse_gpu_timestamp timestamps[2 * kRun], *next = timestamps;
            for (uint32_t i = 0; i < count; i++) {
                const lapse_gpu_zone zone = Slot(at + i).load(std::memory_order_relaxed);
                if (zone <= kSettled || !pairs[i].begin.is_available || !pairs[i].end.is_available)
                    continue;
                *next++ = lapse_gpu_timestamp{zone, pairs[i].begin.ticks};
                *next++ = lapse_gpu_timestamp{zone | LAPSE_GPU_END, pairs[i].end.ticks};
                Slot(at + i).store(kSettled, std::memory_order_relaxed);
            }
            lapse_gpu_report(timestamps, static_cast<size_t>(next - timestamps));
        }
        return true;
    }

    // A command buffer that is never submitted holds up the tail for ten seconds, or half a lap.
    void GiveUpOnTheOldest(uint32_t head) {
        const int64_t now = lapse_now();
        if (static_cast<int32_t>(m_watched - m_tail) > 0 && now - m_watched_since < 10000000000 &&
            head - m_tail <= m_pairs / 2)
            return;
        GiveUpUntil(m_watched);
        m_watched = head;
        m_watched_since = now;
    }

    std::atomic<uint32_t> m_head{0}, m_ready{0};
    uint32_t m_pairs = kRun, m_tail = 0, m_watched = 0;
    int64_t m_watched_since = 0;
    bool m_is_lost = false;
    std::atomic<uint64_t> m_slots[kMostPairs] = {};
};

} // namespace detail
} // namespace tracy

#endif
