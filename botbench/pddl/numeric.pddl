; Fetch the flag and bring it home alive, as cheaply as possible. Health is a number.
(define (domain detours-numeric)
  (:requirements :strips :typing :fluents)
  (:types node edge medkit leg)

  (:constants out back - leg)

  (:predicates
    (at ?node - node ?leg - leg)             ; on the leg `back`, the bot has the flag
    (ready ?medkit - medkit ?leg - leg)      ; it is on top of its pile
    (flag-at ?node - node)
    (link ?edge - edge ?from ?to - node)
    ; Equal medkits at one node form a pile, which spares a planner the choice among them.
    (lies ?medkit ?beneath - medkit ?node - node))

  (:functions
    (health)
    (max-health)
    (damage ?edge - edge)
    (heal ?medkit - medkit)
    (edge-cost ?edge - edge)
    (total-cost))

  ; The bot must arrive with at least 1 health.
  (:action move
    :parameters (?edge - edge ?from ?to - node ?leg - leg)
    :precondition (and (at ?from ?leg) (link ?edge ?from ?to)
                       (>= (health) (+ (damage ?edge) 1)))
    :effect (and (not (at ?from ?leg)) (at ?to ?leg)
                 (decrease (health) (damage ?edge))
                 (increase (total-cost) (edge-cost ?edge))))

  ; Take a medkit that heals in full.
  (:action take
    :parameters (?medkit ?beneath - medkit ?node - node ?leg - leg)
    :precondition (and (at ?node ?leg) (ready ?medkit ?leg) (lies ?medkit ?beneath ?node)
                       (<= (+ (health) (heal ?medkit)) (max-health)))
    :effect (and (not (ready ?medkit ?leg)) (ready ?beneath ?leg)
                 (increase (health) (heal ?medkit))))

  ; Take a medkit that would heal past the maximum.
  (:action top-up
    :parameters (?medkit ?beneath - medkit ?node - node ?leg - leg)
    :precondition (and (at ?node ?leg) (ready ?medkit ?leg) (lies ?medkit ?beneath ?node)
                       (> (+ (health) (heal ?medkit)) (max-health)))
    :effect (and (not (ready ?medkit ?leg)) (ready ?beneath ?leg)
                 (assign (health) (max-health))))

  ; Grabbing the flag starts the way back. Each leg has its own piles, so all are whole again.
  (:action grab
    :parameters (?node - node)
    :precondition (and (at ?node out) (flag-at ?node))
    :effect (and (not (at ?node out)) (at ?node back))))
